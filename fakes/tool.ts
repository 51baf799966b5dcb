import { resolve } from 'node:path';
import type { Api, Discovery, ResourceType } from './cluster/api.ts';
import { NotModelled } from './values/errors.ts';
import type { Json, KubeObject } from './values/json.ts';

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
  /** Which other kubeconfigs and contexts mean the same cluster. None, unless given. */
  aliases?: Aliases;
  helmVersion: 3 | 4;
  /** The user's real helm, if there is one, to render charts with. */
  realHelm(): RealHelm | undefined;
}

/** The user's own helm. Neither its processes nor its folders outlive seatrial. */
export interface RealHelm {
  /** Rejects with NotModelled where the fault is the program's: it hangs, or is of another major version. */
  run(
    args: string[],
    options: { cwd: string; env: NodeJS.ProcessEnv; input: string },
  ): Promise<{ program: string; exit: number; stdout: string; stderr: string }>;
  newFolder(): string;
  /** Equal for programs that render alike. Without it, no render is kept for a later run. */
  identity?(): Promise<string>;
}

export interface Aliases {
  hasKubeconfig(path: string, caller: Caller): Promise<boolean>;
  contexts: string[];
  /** The context that the script last switched to. */
  current?: string;
}

export const CONTEXT = 'seatrial';
/** The server in the script's kubeconfig. Nothing listens there. */
export const SERVER = 'https://127.0.0.1:1';

export function isOwnContext(name: string, { aliases }: Setting): boolean {
  return name === CONTEXT || aliases?.contexts.includes(name) === true;
}

/** A call that is meant for another cluster must never reach the script's own. `named` is the flag's value. */
export async function checkKubeconfig(named: string, caller: Caller, setting: Setting): Promise<void> {
  for (const file of named === '' ? (caller.env.KUBECONFIG ?? '').split(':').filter(Boolean) : [named]) {
    if (resolve(caller.cwd, file) === setting.kubeconfig || (await setting.aliases?.hasKubeconfig(file, caller)))
      continue;
    throw new NotModelled(`another cluster (the kubeconfig ${file}; list it in \`kubeconfigs\` if it means this one)`);
  }
}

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
  /** Absent where no request can be refused for a fault or a lack of rights. */
  gate?: Gate;
  /** Without it, a hook that is a Job or a Pod is not modelled. */
  runHook?: (hook: HookJob) => Promise<HookFailure | undefined>;
  clock: Clock;
  stdout(data: string | Buffer): void;
  stderr(data: string | Buffer): void;
}

/** A Job or a Pod that helm has created as a hook, and now waits for. */
export interface HookJob {
  object: KubeObject;
  event: string;
  timeoutMs: number;
  /** Waits as helm does, until its time is up. */
  waitUntil(isMet: () => boolean): Promise<boolean>;
  /** Whether the revision before had no such hook, or one that ran something else. */
  isChanged(): boolean;
  /** The release's other Jobs and Pods among its hooks. */
  others: KubeObject[];
}

export interface HookFailure {
  /** How many pods failed before the Job gave up. None if it is still under way when helm's time is up. */
  failed: number;
  /** What a user would find in the pod's events or log. helm itself does not print it. */
  detail?: string;
}

/** One request to the API server, as access control and faults see it. */
export interface ApiRequest {
  /** As in a Role: `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` and so on. */
  verb: string;
  /** Absent for a path that names no objects, such as `/version`. */
  type?: Pick<ResourceType, 'group' | 'version' | 'plural'>;
  path?: string;
  namespace?: string;
  /** A list or a watch has one if its field selector asks for just that name. */
  name?: string;
  /** The name in the body of a `create`, which access control does not see. */
  newName?: string;
  subresource?: string;
}

/** What every request of a call passes on its way to the server. */
export interface Gate {
  /** Sends a request that `Api` has no method for, such as a watch. Throws the refusal, if there is one. */
  send(request: ApiRequest): void;
  /** Whether the caller's account may send a request. A refusal's reason may be empty. */
  review(request: ApiRequest): { isAllowed: boolean; reason: string };
  /** Reads with no further request, as a watch that has begun does. */
  watched: Api;
  /** Lets time pass before a client tries again. */
  pause(ms: number): Promise<void>;
}

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** The groups of controllers that run. Without the right one, a wait that times out says nothing about the script. */
  controllers?: string[];
  /** Moves time on until `isMet` holds (true) or the timeout passes (false). Unmet with Infinity is NotModelled. */
  waitUntil(isMet: () => boolean, timeoutMs: number): Promise<boolean>;
  /** Lets time pass between two looks of a client that polls. */
  advance(ms: number): Promise<void>;
}
