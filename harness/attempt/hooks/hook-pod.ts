import fs from 'node:fs';
import path from 'node:path';
import type { HookObstacle } from '../../../fakes/controllers/cause.ts';
import type { ControllerContext } from '../../../fakes/controllers/controller.ts';
import { configOf } from '../../../fakes/controllers/workloads/pods/needed-config.ts';
import { accountNameOf } from '../../../fakes/controllers/workloads/pods/unmet-need.ts';
import { at, entries, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { numberAt, objectAt, objectsAt, textAt, textsAt } from '../../../fakes/values/paths.ts';
import { matchesGlob } from '../../objects/reference.ts';
import { cached } from '../../system/cached.ts';
import { isClusterCommand } from '../calls/call.ts';
import { containerProcess } from '../process/container.ts';
import type { AttemptSpec, HookSpec } from '../spec.ts';

const SHELL = /^(\/usr)?(\/local)?(\/bin\/)?(?=(ba|a)?sh$)/;
const ACCOUNT_FILES = '/var/run/secrets/kubernetes.io/serviceaccount';
const SERVER = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '1' };

/** One pod of a hook. It gives each container what the kubelet would, in a folder of its own. */
export class HookPod {
  /** The ConfigMaps and Secrets that it reads. */
  readonly config: KubeObject[];
  readonly #context: ControllerContext;
  readonly #pod: KubeObject;
  readonly #folder: string;
  readonly #emptyDirs = new Map<string, string>();

  constructor(context: ControllerContext, pod: KubeObject, folder: string) {
    this.#context = context;
    this.#pod = pod;
    this.#folder = folder;
    this.config = configOf(pod, { withOptional: true }).flatMap(({ kind, name }) => this.#find(kind, name) ?? []);
  }

  /** How to start a container, or why seatrial cannot. */
  specOf(container: JsonObject, spec: HookSpec, deadline: number): AttemptSpec | HookObstacle {
    const { namespace } = this.#pod.metadata;
    const command = textsAt(container, 'command').length > 0 ? container.command : entrypointOf(container, spec);
    if (command === undefined) return { kind: 'entrypoint', what: imageOf(container) };
    const lacking = configOf(this.#pod).find(({ kind, name, keys }) => {
      const files = this.#filesOf(kind, name);
      return !files || keys.some((key) => !files.has(key));
    });
    if (lacking) return { kind: 'state', what: `the ${lacking.kind} ${lacking.name}` };

    const sources = { given: this.#fields(container), objects: this.config, namespace };
    const { argv, env } = containerProcess({ ...container, command }, sources, 'the hook');
    const account = { namespace, token: 'none', 'ca.crt': '' };
    const mounts = {
      ...spec.mounts,
      [ACCOUNT_FILES]: this.#write(Object.entries(account).map(([name, text = '']) => [name, text, 0o644])),
    };
    const shared: Record<string, string> = {};
    for (const mount of objectsAt(container, 'volumeMounts'))
      if (!this.#mount(mount, mounts, shared)) return { kind: 'volume', what: textAt(mount, 'name') };

    const [first = '', ...args] = /(^|\/)env$/.test(argv[0]!) ? argv.slice(1) : argv;
    const [program, cwd] = [first.replace(SHELL, ''), textAt(container, 'workingDir') || '/'];
    const places = program.includes('/') ? [cwd] : ['/usr/local/bin', '/usr/bin'];
    const isMounted = (file: string) =>
      Object.keys({ ...mounts, ...shared }).some((target) => `${file}/`.startsWith(`${target}/`));
    const isStubbed = spec.stubs?.some(({ call }) => call.command === path.basename(program));
    const isScript = SHELL.test(program) || places.some((place) => isMounted(path.resolve(place, program)));
    if (!isScript && !isStubbed && !isClusterCommand(program)) return { kind: 'program', what: program };
    const script = { command: [isScript ? program : path.basename(program), ...args] };
    return { ...spec, script, env: { ...SERVER, ...env }, cwd, namespace, mounts, confined: { shared, deadline } };
  }

  #find(kind: string, name: string): KubeObject | undefined {
    return this.#context.objects.get(kind as 'Secret', name, this.#pod.metadata.namespace);
  }

  #filesOf(kind: string, name: string): Map<string, Buffer> | undefined {
    const object = this.#find(kind, name);
    const decoded = (field: string, encoding: BufferEncoding) =>
      entries(objectAt(object, field)).map(([key, text]) => [key, Buffer.from(text as string, encoding)] as const);
    return (
      object && new Map([...decoded('data', kind === 'Secret' ? 'base64' : 'utf8'), ...decoded('binaryData', 'base64')])
    );
  }

  /** The variables of the downward API. One that only a node knows gets a value that is a name and a number. */
  #fields(container: JsonObject): Record<string, string> {
    const fields = objectsAt(container, 'env').flatMap((variable) => {
      const field = textAt(variable, 'valueFrom.fieldRef.fieldPath');
      if (!field && !at(variable, 'valueFrom', 'resourceFieldRef')) return [];
      const [, map, key = ''] = /^metadata\.(\w+)\['(.*)'\]$/.exec(field) ?? [];
      const value = map
        ? ((at(this.#pod, 'metadata', map, key) as string | undefined) ?? '')
        : (field && textAt(this.#pod, field)) || '1';
      return [
        [textAt(variable, 'name'), field === 'spec.serviceAccountName' ? accountNameOf(this.#pod) : value] as const,
      ];
    });
    return Object.fromEntries(fields);
  }

  /** Adds a volume to `mounts` or `shared`. False for one whose content is not in the cluster, such as a claim. */
  #mount(mount: JsonObject, mounts: Record<string, string>, shared: Record<string, string>): boolean {
    const [target, part] = ['mountPath', 'subPath'].map((key) => path.resolve('/', textAt(mount, key))) as [
      string,
      string,
    ];
    const volume = objectsAt(this.#pod, 'spec.volumes').find(({ name }) => name === mount.name);
    if (volume?.emptyDir) {
      shared[target] = cached(this.#emptyDirs, textAt(mount, 'name') + part, () => this.#write([]));
      return true;
    }
    const sources = volume?.projected ? objectsAt(volume, 'projected.sources') : [volume];
    // The account's files are there already.
    if (target === ACCOUNT_FILES) return true;
    if (mount.subPathExpr || !sources.every((source) => source?.configMap ?? source?.secret)) return false;
    const files = sources.flatMap((source) => {
      const [kind, from] = source?.secret ? ['Secret', source.secret] : ['ConfigMap', source?.configMap];
      const data = this.#filesOf(kind, textAt(from, 'name') || textAt(from, 'secretName')) ?? new Map<string, Buffer>();
      const mode = numberAt(from, 'defaultMode') ?? numberAt(volume, 'projected.defaultMode') ?? 0o644;
      const items = objectsAt(from, 'items');
      return [...data].flatMap(([key, bytes]) =>
        (items.length > 0 ? items.filter((item) => item.key === key) : [{ path: key }]).map((item): File => [
          textAt(item, 'path'),
          bytes,
          numberAt(item, 'mode') ?? mode,
        ]),
      );
    });
    const source = path.join(this.#write(files), part);
    if (!fs.existsSync(source)) fs.mkdirSync(source, { recursive: true });
    mounts[target] = source;
    return true;
  }

  #write(files: File[]): string {
    const folder = fs.mkdtempSync(path.join(this.#folder, 'volume'));
    for (const [name, content, mode] of files) {
      const file = path.join(folder, path.resolve('/', name));
      fs.mkdirSync(path.dirname(file), { recursive: true });
      // The pod's user is not known, so whoever may run a file there may run it here.
      fs.writeFileSync(file, content, { mode: mode & 0o111 ? 0o700 : 0o600 });
    }
    return folder;
  }
}

type File = [name: string, content: string | Buffer, mode: number];

/** An image that is named after kubectl or helm starts that program, unless the arguments name a shell. */
export function entrypointOf(container: JsonObject, { entrypoints = {} }: HookSpec): string[] | undefined {
  const image = imageOf(container);
  const names = [image, textAt(container, 'image')];
  const [, given] = Object.entries(entrypoints).find(([glob]) => names.some((name) => matchesGlob(glob, name))) ?? [];
  const [program, first = ''] = [path.basename(image), textsAt(container, 'args')[0]];
  if (given) return given;
  if (SHELL.test(first) || isClusterCommand(path.basename(first))) return ['env'];
  return isClusterCommand(program) ? [program] : undefined;
}

function imageOf(container: JsonObject): string {
  return textAt(container, 'image').replace(/(:[^/@]*)?(@.*)?$/, '');
}
