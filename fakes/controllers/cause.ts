import type { JsonObject, KubeObject } from '../values/json.ts';

/** Why a change was made. Following `because` leads back to a call or a chart. `harness/timeline` words it. */
export type Cause = { because?: Cause } & (CallCause | HookCause | KubernetesCause | FluxCause | SyncCause);

interface CallCause {
  kind: 'call';
  call: { command: string; args: string[]; verb: string };
  isDeletion: boolean;
}

/** `release` is absent for a hook of a script's own helm call. */
export type HookCause = { kind: 'hook-run'; hook: KubeObject; event: string } & (
  { release: KubeObject } | Record<never, never>
);

/** Why a hook was not run, or not to its end. `what` names the program, call, file, volume or object. */
export interface HookObstacle {
  kind: 'entrypoint' | 'program' | 'call' | 'file' | 'volume' | 'state' | 'wait' | 'limit' | 'sandbox';
  what: string;
}

/** `object` is the one that this step leads to: the owner, the namespace, the CRD, the claim or the workload. */
type KubernetesCause =
  | { kind: 'deleted-in-state' }
  /** `isLate`: the reference was taken off, but only after the owner had been deleted. */
  | { kind: 'owner'; object: KubeObject; isLate?: boolean }
  | { kind: 'missing-owner'; reference: JsonObject }
  | { kind: 'orphaned' | 'namespace' | 'crd' | 'expired'; object: KubeObject }
  /** Without an `object`, the volume's claim had gone before. */
  | { kind: 'reclaimed'; volume: KubeObject; object?: KubeObject }
  | { kind: 'workload'; object: KubeObject; action: WorkloadAction; deletesClaims?: boolean };

export type WorkloadAction = 'make' | 'replace' | 'shrink' | 'scale-down' | 'trim-history' | 'select';

export type FluxCause = { release: KubeObject } & (
  | { kind: 'apply'; operation: 'install' | 'upgrade'; dropsKeep?: boolean }
  /** Without a `chartVersion`, only the values are new. */
  | { kind: 'prune'; chartVersion?: string }
  | { kind: 'hook' }
  | { kind: 'uninstall' | 'rollback'; reason: Reason; dropsKeep?: boolean }
);

/** `object` is a Kustomization. It replaces what cannot be changed, and finalizes once it is deleted itself. */
export interface SyncCause {
  kind: 'sync';
  action: 'apply' | 'prune' | 'replace' | 'finalize';
  object: KubeObject;
  because?: Cause;
}

/** Why Flux uninstalls a release, or rolls it back. */
export type Reason =
  | { kind: 'deleted' }
  | { kind: 'changed'; field: 'storageNamespace' | 'namespace' | 'name'; from: string; to: string }
  | { kind: 'changed'; field: 'chart'; from: string; to: string; major: 3 | 4 }
  | { kind: 'failed'; operation: 'install' | 'upgrade'; error: string };

/** Something that a controller did not do, or could not see. */
export type Remark = { release?: KubeObject } &
  /** `isRisky`: it is new or changed, and its account may delete workloads, claims or CRDs. */
  (
    | {
        kind: 'hook-not-run';
        hook: KubeObject;
        event: string;
        obstacle?: HookObstacle;
        hasBegun?: boolean;
        isRisky?: boolean;
      }
    /** The release or Kustomization holds objects of a type that the state lacks. */
    | { kind: 'unseen-type'; type: string }
    /** Flux uninstalls a release, and finds no revision of it. */
    | { kind: 'unseen-release'; secret: 'remote' | 'unreadable' | 'unknown' | 'absent' }
    /** A Kustomization that prunes asks for other manifests, and none are on offer. */
    | { kind: 'unseen-manifests' }
    | { kind: 'uninstall-fails'; error: string }
    | { kind: 'uninstalled-to-remedy'; reason: Reason }
  );

/** A cause, its own cause, and so on. */
export function chainOf(cause: Cause | undefined): Cause[] {
  const chain = [];
  for (let step = cause; step; step = step.because) chain.push(step);
  return chain;
}

/** The owners, releases and other objects that a chain of causes passes through. */
export function objectsBehind(cause: Cause | undefined): KubeObject[] {
  return chainOf(cause).flatMap((step) => ('release' in step ? step.release : ('object' in step && step.object) || []));
}

/** The nearest HelmRelease for which Flux acted. */
export function releaseBehind(cause: Cause | undefined): KubeObject | undefined {
  return chainOf(cause).find((step) => 'release' in step)?.release;
}
