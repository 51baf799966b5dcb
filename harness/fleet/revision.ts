import type { KubeObject } from '../../fakes/values/json.ts';
import type { FindObject, Repository } from '../charts/repository.ts';

/** The `fleet` key, with absolute paths. */
export type FleetSpec =
  | string
  | { chart: string; values?: string | string[] | object; name?: string; namespace?: string }
  /** It runs in `folder`, which is where the key was written, at each revision. */
  | { command: string | string[]; folder: string };

/** The file or folder that a fleet starts at. */
export function fleetStart(spec: FleetSpec): string {
  return typeof spec === 'string' ? spec : 'chart' in spec ? spec.chart : spec.folder;
}

/** The fleet at one revision. In each of its three forms it is what one Kustomization applies, with all that follows from that. */
export interface Revision extends Repository {
  /** That Kustomization. It prunes, and is equal at both revisions. */
  root: KubeObject;
  /** What a Kustomization would apply from this revision. Equal inputs are built once. It never rejects for a fault in them. */
  build(kustomization: KubeObject, find: FindObject): Promise<Build>;
}

export type Build = Built | Broken | Foreign;

export interface Built {
  /** They have no labels of their owner yet. A value that cannot be known is an `unknownValue`. */
  objects: KubeObject[];
  /** The addresses of the remote resources that could not be fetched, and whose objects are missing. */
  unfetched: string[];
  /** A file, or the output of a command, is applied as kubectl would apply it. */
  defaultNamespace?: string;
}

/** kustomize-controller would fail on it too. */
export interface Broken {
  reason: 'ArtifactFailed' | 'BuildFailed';
  /** Each begins with `FILE:LINE: ` or `FILE: `. */
  errors: string[];
  /** Of its spec and its files, where it has some. */
  digest?: string;
  /** Its files may define other Kustomizations, which the real cluster may still have from an earlier revision. */
  hidesOthers?: boolean;
}

/** Its source is not this repository, so nobody knows what it holds. */
export interface Foreign {
  /** Equal for as long as it asks for the same files, such as `https://example.com/apps.git at tag v1.2.0`. */
  foreign: string;
}
