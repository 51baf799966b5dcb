import type { Discovery, ServerFacts } from '../../fakes/cluster/api.ts';
import type { Remark } from '../../fakes/controllers/cause.ts';
import type { ControllerContext, ControllerGroup, Effect, Steering } from '../../fakes/controllers/controller.ts';
import type { KustomizeController } from '../../fakes/controllers/flux/kustomize/manifests.ts';
import type { HelmController } from '../../fakes/controllers/flux/sources.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import type { VirtualClock } from './clock.ts';
import type { ClusterCall } from './cluster-call.ts';

/** Where clusters come from: memory, or a real API server. */
export interface Backend {
  /** Waits for the last cluster to close, if the backend holds only one. Throws an InputError for a refused seed. */
  open(seed: KubeObject[], clock: VirtualClock, control?: ControlSpec): Promise<LiveCluster>;
  stop(): Promise<void>;
}

/** Which API server a cluster has, and which controllers it runs. */
export interface ControlSpec {
  server?: ServerFacts;
  groups: ControllerGroup[];
  /** Gives the test of whether the state holds all objects of a type, by `typeName`. */
  knownTypes(types: Discovery): (type: string) => boolean;
  /** The state is the whole cluster. */
  isComplete?: boolean;
  /** The state is built from a repository, which does not show all that a cluster has. */
  isFleet?: boolean;
  /** Charts are installed and upgraded on it. */
  hasCharts?: boolean;
  helmVersion?: 3 | 4;
}

export interface RunningControllers {
  /** Those that really run: the real backend has only some. */
  groups: ControllerGroup[];
  /** What the user should know, such as which groups did not run. */
  notes: string[];
  /** Every change since the seed settled, in order. Absent on the real backend, which cannot tell the causes. */
  effects?: Effect[];
  remarks?: Remark[];
  /** Absent on the real backend, and without the group `flux`. */
  flux?: HelmController;
  kustomize?: KustomizeController;
  steer(steering: Steering): void;
  /**
   * Resolves once they have nothing left to do. Rejects with NotModelled if that never happens. With `timesOut` false, Flux
   * may be left waiting for something that is yet to come.
   */
  settle(timesOut?: boolean): Promise<void>;
  /** The objects as they would be without the controllers' statuses, ReplicaSets, pods and bindings. */
  withoutBookkeeping(objects: KubeObject[]): KubeObject[];
}

export interface LiveCluster {
  /** Absent when none run. The seed has settled by the time that the cluster is open. */
  readonly controllers?: RunningControllers;
  /** Always current, also after a call that adds or removes a CRD. */
  readonly types: Discovery;
  /** Every object, except those that the server creates for itself. */
  objects(): Promise<KubeObject[]>;
  /** Runs one kubectl or helm call. Resolves to its exit code, or rejects with NotModelled. */
  answer(request: ClusterCall): Promise<number>;
  /** A copy in memory, on which every controller that was asked for runs. `causeOf` says why each object is as it is. */
  fork(clock: VirtualClock, causeOf: ControllerContext['causeOf']): Promise<LiveCluster>;
  close(): Promise<void>;
}
