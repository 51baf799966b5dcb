import type { ControllerGroup } from '../../fakes/controllers/controller.ts';
import {
  FLUX_FINALIZER,
  isHelmRelease,
  isSuspended,
  placeOf,
  wantedTarget,
} from '../../fakes/controllers/flux/helm-release.ts';
import {
  applierOf,
  isKustomization,
  isPrunable,
  prunesWhenDeleted,
} from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { KEEP_POLICY } from '../../fakes/helm/engine/resources.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { numberAt, objectsAt, textAt } from '../../fakes/values/paths.ts';
import { isRevision } from '../objects/helm-releases.ts';
import type { Deleted } from './deleted-objects.ts';

type FirstOf = (object: KubeObject) => KubeObject;

/** What a controller deletes once some object is deleted, other than the objects that it owns. */
interface Consequence {
  group: ControllerGroup;
  /** As in "it is in Namespace/shop". */
  relation: string;
  /** Undefined if nothing follows from this object. `firstOf` gives a candidate as it was first seen. */
  of(deleted: Deleted): ((candidate: KubeObject, firstOf: FirstOf) => boolean) | undefined;
}

export const CONSEQUENCES: Consequence[] = [
  {
    group: 'deletion',
    relation: 'is in',
    of: ({ last }) =>
      last.kind === 'Namespace' ? ({ metadata }) => metadata.namespace === last.metadata.name : undefined,
  },
  {
    group: 'workloads',
    relation: 'is a claim of',
    of: ({ last }) =>
      dropsClaims(last, 'whenDeleted') && !isOrphaning(last) ? (claim) => ordinalOf(claim, last) >= 0 : undefined,
  },
  {
    group: 'volumes',
    relation: 'has the reclaim policy Delete, and is bound to',
    of: ({ last }) => (last.kind === 'PersistentVolumeClaim' ? (volume) => isReclaimed(volume, last) : undefined),
  },
  {
    group: 'flux',
    relation: 'belongs to',
    of: (deleted) =>
      isUninstalled(deleted) ? (object, firstOf) => isOfRelease(firstOf(object), deleted.last) : undefined,
  },
  {
    group: 'flux',
    relation: 'is pruned with',
    of: ({ last }) =>
      isKustomization(last) && prunesWhenDeleted(last)
        ? (object) => applierOf(object) === placeOf(last) && isPrunable(object)
        : undefined,
  },
];

export function isOrphaning({ metadata }: KubeObject): boolean {
  return metadata.finalizers?.includes('orphan') ?? false;
}

export function dropsClaims(set: KubeObject, when: 'whenDeleted' | 'whenScaled'): boolean {
  return set.kind === 'StatefulSet' && textAt(set, `spec.persistentVolumeClaimRetentionPolicy.${when}`) === 'Delete';
}

/** Which replica of a StatefulSet a claim is for, counted from 0. Negative if it is none of its claims. */
export function ordinalOf({ kind, metadata }: KubeObject, set: KubeObject): number {
  const [, prefix, ordinal] = /^(.*)-(\d+)$/.exec(metadata.name) ?? [];
  const isOwn =
    kind === 'PersistentVolumeClaim' &&
    metadata.namespace === set.metadata.namespace &&
    objectsAt(set, 'spec.volumeClaimTemplates').some(
      (template) => `${textAt(template, 'metadata.name')}-${set.metadata.name}` === prefix,
    );
  return isOwn ? Number(ordinal) - (numberAt(set, 'spec.ordinals.start') ?? 0) : -1;
}

function isReclaimed(volume: KubeObject, claim: KubeObject): boolean {
  if (volume.kind !== 'PersistentVolume' || textAt(volume, 'spec.persistentVolumeReclaimPolicy') !== 'Delete')
    return false;
  const bound = `${textAt(volume, 'spec.claimRef.namespace')}/${textAt(volume, 'spec.claimRef.name')}`;
  return bound === '/'
    ? textAt(claim, 'spec.volumeName') === volume.metadata.name
    : bound === `${claim.metadata.namespace}/${claim.metadata.name}`;
}

/** Flux uninstalls nothing for a release that is suspended, or that had its finalizer taken off. */
function isUninstalled({ last, first }: Deleted): boolean {
  const isHeld = ({ metadata }: KubeObject) => metadata.finalizers?.includes(FLUX_FINALIZER) ?? false;
  return isHelmRelease(last) && !isSuspended(last) && (isHeld(last) || !isHeld(first));
}

/** `first` is the object as it was first seen. */
function isOfRelease(first: KubeObject, release: KubeObject): boolean {
  const { name, namespace } = release.metadata;
  const target = wantedTarget(release);
  // An uninstall goes by the stored manifest, so what the script changes on the live object protects nothing.
  const { labels = {}, annotations = {} } = first.metadata;
  if (isRevision(first)) return labels.name === target.name && first.metadata.namespace === target.storageNamespace;
  if (annotations[KEEP_POLICY] === 'keep') return false;
  return annotations['meta.helm.sh/release-name'] === undefined
    ? first.kind !== 'CustomResourceDefinition' &&
        labels['helm.toolkit.fluxcd.io/name'] === name &&
        labels['helm.toolkit.fluxcd.io/namespace'] === namespace
    : annotations['meta.helm.sh/release-name'] === target.name &&
        annotations['meta.helm.sh/release-namespace'] === target.namespace;
}
