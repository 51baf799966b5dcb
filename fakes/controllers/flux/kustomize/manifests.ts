import type { Api } from '../../../cluster/api.ts';
import type { ApiError, NotModelled } from '../../../values/errors.ts';
import type { KubeObject } from '../../../values/json.ts';
import type { Refusal } from '../helm-context.ts';
import type { Readiness } from '../status.ts';

/** What stands in for the sources of Kustomizations: a repository at one revision. */
export interface Manifests {
  revision: string;
  /** What a Kustomization builds from it, or why it builds nothing. With no answer it is taken to become ready. */
  offerFor(kustomization: KubeObject): Promise<ManifestOffer | Readiness | undefined>;
  /** Whether a suspended Kustomization is reconciled all the same. */
  resumes(kustomization: KubeObject): boolean;
  /** Whether a Kustomization goes on although its dependency, given as `NAMESPACE/NAME`, is missing or not ready. */
  overlooks(kustomization: KubeObject, dependency: string): boolean;
  /** Whether a deleted Kustomization prunes only after the others have applied. The real ones race. */
  deletesLate: boolean;
  /** Is told of each object that a Kustomization prunes, or leaves to another. */
  touched(kustomization: KubeObject, object: KubeObject, isWrite: boolean): void;
  ended(kustomization: KubeObject, result: SyncResult): void;
}

export interface ManifestOffer {
  objects: KubeObject[];
  /** For the objects that name none. Flux itself refuses those. */
  defaultNamespace?: string;
  /** The real cluster has it behind it. */
  isOldInstall: boolean;
  /** Some of its objects are unknown, so it prunes none. */
  isPartial: boolean;
  /** Whether to apply an object would change nothing. */
  isApplied(object: KubeObject, live: KubeObject | undefined): boolean;
  /** Whether the rest is applied although the server refuses an object. */
  passesOver(object: KubeObject, error: ApiError): boolean;
  /** Makes the cluster serve the kind of an object, if the real one may. */
  imply(object: KubeObject): void;
  /** Gives the API to write with, in place of the cluster's own. */
  through?: (api: Api) => Api;
}

/** How a reconciliation ended. Flux tries again unless the Kustomization is ready. */
export interface SyncResult {
  /** Absent if it is suspended. */
  ready?: Readiness;
  /** The dependency that it waits for. */
  dependency?: string;
  refusals?: Refusal[];
  /** Why it could not be tried. */
  unmodelled?: NotModelled;
}

/** The running kustomize-controller, as those see it who give it manifests. */
export interface KustomizeController {
  manifests?: Manifests;
  wake(kustomization: KubeObject): void;
}
