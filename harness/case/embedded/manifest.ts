import path from 'node:path';
import { type LocatedDocument, parseYamlWithLines } from '../../../fakes/encoding/yaml-read.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import { at, isObject, type Json, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { dottedPath, objectsAt, textAt, textsAt, valueAt } from '../../../fakes/values/paths.ts';
import { entrypointOf } from '../../attempt/hooks/hook-pod.ts';
import { containerProcess } from '../../attempt/process/container.ts';
import { shebangOf } from '../../attempt/process/launch.ts';
import { locateAll } from '../../objects/json-path.ts';
import { objectName } from '../../objects/reference.ts';
import { parseFile, shownPath } from '../../system/read-file.ts';
import { SHELL, shellCall } from '../../system/shell-call.ts';
import type { FoundScript, ManifestSource, ScriptContext, Selector } from '../schema/script.ts';
import { commandScript, textScript, theOne } from './selection.ts';

const CONTAINERS = ['$..initContainers[*]', '$..containers[*]'];

interface Document extends LocatedDocument {
  file: string;
}

/** A pod's spec, the object that holds it, and where that goes. */
interface Pod {
  spec: Json | undefined;
  owner: Json;
  namespace?: string;
}

export function fromManifest(source: ManifestSource, around: ScriptContext): FoundScript {
  const file = around.view.file(source.manifest);
  const documents = parseFile(file, parseYamlWithLines).map((document) => ({ ...document, file }));
  return fromDocuments(documents, source, around, shownPath(file));
}

export function fromDocuments(
  documents: Document[],
  selector: Selector,
  around: ScriptContext,
  where: string,
): FoundScript {
  const all = documents.flatMap((document) => candidatesIn(document, selector.path));
  const [kind, name] = selector.object?.split('/') ?? [];
  const matches = all.filter(
    ({ document, value }) =>
      (kind === undefined || kind.toLowerCase() === textAt(document.value, 'kind').toLowerCase()) &&
      (name === undefined || name === textAt(document.value, 'metadata.name')) &&
      (selector.container === undefined || selector.container === at(value, 'name')),
  );
  const noun = selector.path ? `value at ${selector.path}` : 'container';
  const { document, value, keys, label } = theOne(matches, all, noun, where);
  const place = (...more: string[]) => ({ file: document.file, line: document.lineOf([...keys, ...more]) });
  const written = textAt(document.value, 'metadata.namespace') || undefined;
  const namespace = around.namespace ?? written;
  if (typeof value === 'string' && value.trim() !== '')
    return { ...textScript({ ...place(), text: value }, around.view), namespace };
  if (!isObject(value)) throw new InputError(`${where}: ${label} is neither a container nor the text of a script`);

  const values = documents.map((each) => each.value);
  const objects = [...values, ...around.state].reverse();
  const command = textsAt(value, 'command').length > 0 ? value.command : entrypointOf(value, around);
  const sources = { given: around.env, objects, namespace };
  const { argv, env } = containerProcess({ ...value, command }, sources, `${where}: ${label}`);
  const spec = valueAt(document.value, keys.slice(0, -2));
  const mounted = around.mounts ? undefined : mountedScript(argv, value, spec, documents);
  const account = podAccount({ spec, owner: document.value, namespace: written ?? namespace }, values, around.state);
  const script = commandScript(
    mounted?.argv ?? argv,
    mounted ?? place('args' in value ? 'args' : 'command'),
    around.view,
  );
  return { ...script, env, namespace, ...account };
}

/** If a container starts a script that it mounts from a ConfigMap: a command that holds its text, and where that is. */
function mountedScript(argv: string[], container: JsonObject, pod: Json | undefined, documents: Document[]) {
  const index = shellCall(argv)?.index ?? 0;
  const started = argv[index]?.trim();
  for (const mount of objectsAt(container, 'volumeMounts')) {
    const name = textAt(
      objectsAt(pod, 'volumes').find(({ name }) => name === mount.name),
      'configMap.name',
    );
    const source = documents.find(
      ({ value }) => at(value, 'kind') === 'ConfigMap' && at(value, 'metadata', 'name') === name,
    );
    const key = path.join(textAt(mount, 'subPath'), path.relative(textAt(mount, 'mountPath'), started || '/'));
    const text = at(source?.value, 'data', key);
    if (!source || !started || typeof text !== 'string') continue;
    const shebang = shellCall(argv)?.reads === 'file' || !text.startsWith('#!') ? undefined : shebangOf(started, text);
    const shell = shebang ? [shebang.interpreter, ...shebang.flags] : index > 0 ? argv.slice(0, index) : ['sh'];
    if (!SHELL.test(shell[0]!)) continue;
    const line = source.lineOf(['data', key]);
    return { argv: [...shell, '-c', text, started, ...argv.slice(index + 1)], file: source.file, line };
  }
  return undefined;
}

/** The containers of the Jobs and Pods among some documents. `mayCall` is whether one names kubectl, oc or helm. */
export function jobContainers(documents: Document[], around: ScriptContext) {
  const jobs = documents.filter(({ value }) => /^((Cron)?Job|Pod)$/.test(textAt(value, 'kind')));
  const names = jobs.flatMap((job) => candidatesIn(job, undefined)).map(({ value }) => at(value, 'name'));
  return jobs.flatMap((job) =>
    candidatesIn(job, undefined).map(({ value, keys, label }) => {
      const [container, pod] = [value as JsonObject, valueAt(job.value, keys.slice(0, -2))];
      const own = textsAt(value, 'command');
      const argv = [...(own.length > 0 ? own : (entrypointOf(container, around) ?? [])), ...textsAt(value, 'args')];
      const words = mountedScript(argv, container, pod, documents)?.argv ?? argv;
      const isRunnable = shellCall(words) !== undefined || /(^|\/)(kubectl|oc|helm|env)$/.test(words[0] ?? '');
      // A hook's name may be random, so it is left out where the container's is enough.
      const isUnique = names.filter((name) => name === at(value, 'name')).length === 1;
      const object = [textAt(job.value, 'kind'), isUnique ? '' : textAt(job.value, 'metadata.name')]
        .filter(Boolean)
        .join('/');
      return {
        label,
        key: JSON.stringify([job.file, words, container.env]),
        selector: { object, container: textAt(value, 'name') },
        events: eventsOf(job.value),
        mayCall: isRunnable && /\b(kubectl|oc|helm)\b/.test(words.join(' ')),
      };
    }),
  );
}

function candidatesIn(document: Document, path: string | undefined) {
  const object = [textAt(document.value, 'kind'), textAt(document.value, 'metadata.name')].filter(Boolean).join('/');
  return (path === undefined ? CONTAINERS : [path])
    .flatMap((each) => locateAll(document.value, each))
    .map(({ value, keys }) => {
      const name = path === undefined && textAt(value, 'name');
      const label = [object, name ? `container ${name}` : dottedPath(keys)].filter(Boolean).join(', ');
      return { document, value, keys, label };
    });
}

/** The account of a pod, if the state or the pod's own manifest defines it, and the roles of that manifest. */
function podAccount(
  { spec, owner, namespace = 'default' }: Pod,
  documents: Json[],
  state: KubeObject[],
): Pick<FoundScript, 'serviceAccount' | 'roles'> {
  const name = textAt(spec, 'serviceAccountName') || textAt(spec, 'serviceAccount') || 'default';
  const own = (documents.filter(isObject) as KubeObject[])
    .filter(({ kind, metadata }) => /^(ServiceAccount|(Cluster)?Role(Binding)?)$/.test(kind) && isObject(metadata))
    .map((object) => {
      const home = object.kind.startsWith('Cluster') ? undefined : object.metadata.namespace || namespace;
      return { ...object, metadata: { ...object.metadata, namespace: home } };
    });
  const names = new Set(state.map(objectName));
  const account = `ServiceAccount/${namespace}/${name}`;
  const isDefined = names.has(account) || own.some((object) => objectName(object) === account);

  // helm applies a chart's ordinary objects after its pre- hooks. Until then the old ones count, or there are none.
  const events = eventsOf(owner);
  const isEarly = events.length > 0 && events.every((event) => event.startsWith('pre-'));
  const comesLater = (role: KubeObject) =>
    isEarly && eventsOf(role).length === 0 && (events.join() === 'pre-install' || names.has(objectName(role)));
  const roles = own.filter((object) => object.kind !== 'ServiceAccount' && !comesLater(object));
  return { ...(isDefined && { serviceAccount: `${namespace}/${name}` }), ...(roles.length > 0 && { roles }) };
}

function eventsOf(object: Json): string[] {
  const events = at(object, 'metadata', 'annotations', 'helm.sh/hook');
  return typeof events === 'string' ? events.split(',').map((event) => event.trim()) : [];
}
