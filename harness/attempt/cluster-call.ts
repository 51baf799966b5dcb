import type { Caller, Invocation, Setting, Target, World } from '../../fakes/tool.ts';
import type { KubeObject } from '../../fakes/values/json.ts';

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
