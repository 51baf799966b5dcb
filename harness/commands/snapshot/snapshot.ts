import { execa } from 'execa';
import { splitApiVersion, typeName, type ResourceType } from '../../../fakes/cluster/api.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import { BUILT_IN_TYPES } from '../../../fakes/cluster/types/built-in.ts';
import { resolveSpelling } from '../../../fakes/cluster/types/spelling.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { parseJson, stringifyJson } from '../../../fakes/encoding/json.ts';
import { HEADER_KEY, type SnapshotHeader } from '../../state/snapshot.ts';
import { Redaction } from '../../state/secrets/redact.ts';
import { objectName } from '../../objects/reference.ts';
import { firstLines } from '../../../fakes/values/text.ts';

export interface SnapshotOptions {
  context: string;
  /** As kubectl takes them. None means the default ones. */
  types: string[];
  /** Also every other type that an upgrade may touch. */
  upgrade?: boolean;
  showSecrets?: boolean;
  progress: (line: string) => void;
}

const DEFAULT_TYPES = ['helmreleases.helm.toolkit.fluxcd.io', 'customresourcedefinitions', 'namespaces', 'configmaps'];
/** A rehearsal of the upgrade can say nothing without these. */
const UPGRADE_TYPES = [...DEFAULT_TYPES, 'secrets', 'persistentvolumeclaims', 'persistentvolumes'];
/** Logs and measurements, which are large, and which no chart holds. */
const TRANSIENT_TYPES = /^(events|componentstatuses)$|(^|\.)(events|metrics)\.k8s\.io$/;

/** Reads a cluster through the user's kubectl, which is only ever asked for `api-resources` and `get`. */
export async function takeSnapshot(options: SnapshotOptions): Promise<string> {
  const { context, showSecrets } = options;
  // kubectl takes an empty context, as from an unset variable, to mean whichever is current.
  if (context === '') throw new InputError('--context is empty: name the context of the cluster to read');
  const takenAt = new Date().toISOString();
  const { listable, isComplete } = await discover(context);
  const needed = chooseTypes(listable, options);
  const others = options.upgrade ? listable.filter((type) => !TRANSIENT_TYPES.test(typeName(type))) : [];
  const types = new Map([...needed, ...others.map((type) => [typeName(type), type] as const)]);
  const lists = new Map<string, KubeObject[]>();
  for (const [name, type] of types) {
    const items = await list(context, type).catch((error: unknown) => {
      if (needed.has(name) || !(error instanceof InputError)) throw error;
    });
    if (items) lists.set(name, items);
    options.progress(`${name}: ${items?.length ?? 'left out, so a rehearsal that needs them is inconclusive'}`);
  }
  const objects = [...lists.values()].flat();
  const lines = (showSecrets ? objects : redacted(objects, options)).map((item) => `\n${stringifyJson(item)}`);
  const header: SnapshotHeader = { version: 1, context, takenAt, types: [...lists.keys()] };
  const custom = listable.filter((type) => type.custom);
  if (isComplete)
    header.served = Object.fromEntries(custom.map((type) => [typeName(type), [type.singular, ...type.shortNames]]));
  return `{"apiVersion":"v1","kind":"List","${HEADER_KEY}":${JSON.stringify(header)},"items":[${lines.join()}\n]}\n`;
}

async function list(context: string, { plural, version, group }: ResourceType): Promise<KubeObject[]> {
  const exact = group === '' ? plural : `${plural}.${version}.${group}`;
  // Who manages a field decides whether a server-side apply conflicts.
  const { stdout } = await kubectl(context, [
    'get',
    exact,
    '--all-namespaces',
    '--show-managed-fields',
    '--output=json',
  ]);
  return (parseJson(stdout) as { items: KubeObject[] }).items;
}

function redacted(objects: KubeObject[], { progress }: SnapshotOptions): KubeObject[] {
  const { object, exposing } = new Redaction(objects);
  const names = firstLines(exposing.map(objectName), 5).join(', ');
  if (names)
    progress(`warning: a Secret's password is also in the spec.values of ${names}; the snapshot keeps it there`);
  return objects.map(object);
}

function chooseTypes(served: ResourceType[], options: SnapshotOptions): Map<string, ResourceType> {
  const { context } = options;
  const asked = options.types.flatMap((list) => list.split(','));
  const unasked = options.upgrade ? UPGRADE_TYPES : asked.length > 0 ? [] : DEFAULT_TYPES;
  const chosen = [...asked, ...unasked].flatMap((spelling) => {
    const type = resolveSpelling(served, spelling);
    const meant = type ? [type] : served.filter(({ categories }) => categories.includes(spelling));
    if (meant.length > 0) return meant;
    if (asked.includes(spelling))
      throw new InputError(`the cluster of context ${context} has no type "${spelling}" to list`);
    options.progress(`${spelling}: the cluster has no such type`);
    return [];
  });
  return new Map(chosen.map((type) => [typeName(type), type]));
}

/** Built-in types first, as they come first when kubectl reads a name. */
async function discover(context: string): Promise<{ listable: ResourceType[]; isComplete: boolean }> {
  // With one aggregated API down, kubectl prints all the others and fails.
  const { stdout: table, failed } = await kubectl(context, ['api-resources', '--verbs=list', '--output=wide']);
  const [head = '', ...rows] = table.split('\n').filter(Boolean);
  const columns = [...head.matchAll(/(\S+) */g)];
  const types = rows.map((row) => {
    const cell = (title: string) => {
      const column = columns.find(([, name]) => name === title);
      return column ? (/^\S*/.exec(row.slice(column.index))?.[0] ?? '') : '';
    };
    const words = (title: string) => cell(title).split(',').filter(Boolean);
    const names = { kind: cell('KIND'), plural: cell('NAME'), singular: cell('KIND').toLowerCase() };
    const { group, version } = splitApiVersion(cell('APIVERSION'));
    return {
      ...names,
      group,
      version,
      shortNames: words('SHORTNAMES'),
      categories: words('CATEGORIES'),
      namespaced: cell('NAMESPACED') === 'true',
      verbs: words('VERBS'),
      subresources: [],
      custom: !BUILT_IN_TYPES.some((type) => type.group === group),
    };
  });
  return { listable: types.sort((a, b) => Number(a.custom) - Number(b.custom)), isComplete: !failed };
}

async function kubectl(context: string, args: string[]) {
  // A login plugin may prompt, and says where to log in on stderr.
  const streams = { stdin: 'inherit', stderr: 'inherit', maxBuffer: Infinity, reject: false } as const;
  const { failed, code, stdout } = await execa('kubectl', [`--context=${context}`, ...args], streams);
  if (code === 'ENOENT') throw new InputError('snapshot reads the cluster through kubectl, which is not on PATH');
  if (!failed || (args[0] === 'api-resources' && stdout.includes('\n'))) return { stdout, failed };
  throw new InputError(`no snapshot was taken: kubectl --context=${context} ${args.slice(0, 2).join(' ')} failed`);
}
