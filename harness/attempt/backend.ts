import type { Discovery } from '../../fakes/cluster/api.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import type { Caller, Invocation, Setting, Target, World } from '../../fakes/tool.ts';

/** Where clusters come from: memory, or a real API server. */
export interface Backend {
  /** Waits for the last cluster to close, if the backend holds only one. Throws an InputError for a refused seed. */
  open(seed: KubeObject[], now: () => number): Promise<LiveCluster>;
  stop(): Promise<void>;
}

export interface LiveCluster {
  /** Always current, also after a call that adds or removes a CRD. */
  readonly types: Discovery;
  /** Every object, except those that the server creates for itself. */
  objects(): Promise<KubeObject[]>;
  /** Runs one kubectl or helm call. Resolves to its exit code, or rejects with NotModelled. */
  answer(request: ClusterCall): Promise<number>;
  close(): Promise<void>;
}

export interface ClusterCall extends Omit<World, 'api'> {
  command: 'kubectl' | 'helm';
  args: string[];
  caller: Caller;
  setting: Setting;
  invocation: Invocation;
  /** Aborts when the attempt ends. */
  signal: AbortSignal;
  /** Called for each request that the call sends to the server, except dry runs. */
  accessed(access: Access): void;
}

/** One request to the API server. */
export interface Access extends Target {
  action: 'get' | 'list' | 'write' | 'delete';
  selector?: string;
  fieldSelector?: string;
  /** What a read returned or a write left: empty when the request was refused or matched nothing. */
  objects: KubeObject[];
}
