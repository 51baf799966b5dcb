import type { Api, Discovery } from './cluster/api.ts';
import type { Json } from './values/json.ts';

/** A command line tool. Parsing a call is separate from running it, so faults, stubs and both backends share the parser. */
export type Tool = (args: string[], caller: Caller, setting: Setting) => Promise<Invocation>;

/** The process that called the tool. Paths mean what they mean to it. */
export interface Caller {
  cwd: string;
  /** Those of KUBECONFIG, HELM_NAMESPACE, HELM_KUBECONTEXT and HELM_DRIVER that are set. */
  env: Record<string, string>;
  /** The arguments as bytes, which need not be UTF-8. */
  rawArgs?: Buffer[];
  /** Reads a path to its end, once: asking again gives the same answer. `/dev/stdin` is the caller's stdin. */
  read(path: string): Promise<FileContent>;
  /** Where the harness process finds a path, for handing a folder to another program. */
  hostPath(path: string): string;
}

export type FileContent =
  | { kind: 'file'; bytes: Buffer }
  | { kind: 'folder'; entries: { name: string; isFolder: boolean; isLink?: boolean }[] }
  | { kind: 'missing' }
  | { kind: 'unreadable' };

/** A file's bytes, or an error in the words of Go's os.ReadFile. */
export function bytesOrThrow(content: FileContent, path: string, Failure: new (message: string) => Error): Buffer {
  if (content.kind === 'file') return content.bytes;
  if (content.kind === 'folder') throw new Failure(`read ${path}: is a directory`);
  throw new Failure(`open ${path}: ${content.kind === 'missing' ? 'no such file or directory' : 'permission denied'}`);
}

export interface Setting {
  types: Discovery;
  /** The namespace of a call that names none. */
  namespace: string;
  /** The kubeconfig that the script was given. Its one context, cluster and user are all named CONTEXT. */
  kubeconfig: string;
  helmVersion: 3 | 4;
  /** The user's real helm, if there is one, to render charts with. */
  realHelm(): string | undefined;
}

export const CONTEXT = 'seatrial';

/** A call with its flags parsed and its input read. A tool never throws for a bad call: `run` reports it. */
export interface Invocation {
  meaning: Meaning;
  /** Resolves to the exit code, or rejects with NotModelled. */
  run(world: World): Promise<number> | number;
}

/** What a call asks for, however it was spelled. */
export interface Meaning {
  /** The subcommand under its main name: `get`, `rollout status`, `uninstall`. `create configmap` is `create`. */
  verb: string;
  targets: Target[];
  selector?: string;
  fieldSelector?: string;
  /** The patch; the manifest (a list, if there are several); or what `label` and `annotate` set, null for removal. */
  payload?: Json;
  /** `none` for a call that never reaches the server, such as `create --dry-run=client`. A server dry run reads. */
  effect: 'none' | 'read' | 'write';
}

export interface Target {
  /** By `typeName`, or as spelled when the cluster has no such type. HELM_RELEASE for a helm release. */
  type: string;
  /** Absent for all namespaces, and for a cluster-scoped type. */
  namespace?: string;
  /** Absent when the call lists or selects. */
  name?: string;
}

export const HELM_RELEASE = 'release';

export interface World {
  api: Api;
  clock: Clock;
  stdout(data: string | Buffer): void;
  stderr(data: string | Buffer): void;
}

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Moves time on until `isMet` holds (true) or the timeout passes (false). Unmet with Infinity is NotModelled. */
  waitUntil(isMet: () => boolean, timeoutMs: number): Promise<boolean>;
}
