import type { SourceRef } from '../../fakes/controllers/flux/helm-release.ts';
import type { KubeObject } from '../../fakes/values/json.ts';

/** Finds an object of Kubernetes' or of Flux's by its kind: in a cluster, or among the manifests that are built so far. */
export type FindObject = (kind: string, namespace: string | undefined, name: string) => KubeObject | undefined;

/** The files of a source. Nothing may be read from outside `folder`, not even through a link. */
export interface SourceFiles {
  folder: string;
  /** What messages put before a path in it, such as `main:`. Empty for the working tree. */
  prefix: string;
}

/** The user's repository at one revision, as a source of charts. */
export interface Repository extends SourceFiles {
  /** Undefined for a source that holds something other than this repository. */
  filesOf(source: SourceRef, find: FindObject): Promise<SourceFiles | undefined>;
  /** What `fleet.command` says of its charts. The keys are those of `charts.use`, and the paths start at `folder`. */
  named: Record<string, { chart: string; valuesFiles?: string[] }>;
}
