import { Cluster } from '../../fakes/cluster/cluster.ts';
import { ApiError, NotModelled } from '../../fakes/values/errors.ts';
import { BUILT_IN_TYPES } from '../../fakes/cluster/types/built-in.ts';
import { namesOf } from '../../fakes/cluster/types/crd.ts';
import { HELM_RELEASE_CRD } from '../../fakes/cluster/types/implied.ts';
import { crdsOf, isCrd, isOfType } from '../../fakes/cluster/types/seed.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { comparable, compareValues } from '../objects/compare.ts';
import { identity } from '../objects/reference.ts';
import { mergeState } from './read.ts';

/** A HelmRelease or another custom resource: what a migration works on, one at a time. */
export function isCustomResource(object: KubeObject): boolean {
  return !BUILT_IN_TYPES.some((type) => isOfType(object, type));
}

/** The path of the fields that users write: the values of a HelmRelease, or the spec of another object. */
export function valuesPath(object: KubeObject): string[] {
  return isOfType(object, namesOf(HELM_RELEASE_CRD)) ? ['spec', 'values'] : ['spec'];
}

export function findObject(objects: KubeObject[], wanted: KubeObject): KubeObject | undefined {
  return objects.find(
    (object) => object.metadata.name === wanted.metadata.name && identity(object) === identity(wanted),
  );
}

/** A state with some objects added. Each replaces the object of the same kind and name, if there is one. */
export function withObjects(state: KubeObject[], objects: KubeObject[]): KubeObject[] {
  return mergeState([...state, ...objects]);
}

/** A state without some objects. If they were the last of a type that has no CRD, a CRD is added to keep the type. */
export function withoutObjects(state: KubeObject[], objects: KubeObject[]): KubeObject[] {
  const removed = new Set(objects.map(identity));
  const kept = state.filter((object) => !removed.has(identity(object)));
  const isLost = (crd: KubeObject) =>
    crd !== HELM_RELEASE_CRD && !kept.some((object) => isOfType(object, namesOf(crd)));
  return [...kept, ...crdsOf(state).implied.filter(isLost)];
}

/** A copy under another name, without the uid and resourceVersion of the original. */
export function copyOf(object: KubeObject, place: { name: string; namespace?: string }): KubeObject {
  const { uid, resourceVersion, ...metadata } = object.metadata;
  return { ...object, metadata: { ...metadata, ...place } };
}

/** Whether the API server would accept an edit of an object, and store it without pruning or adding fields. */
export function serverAccepts(
  state: KubeObject[],
  original: KubeObject,
  edit: (object: KubeObject) => KubeObject,
): boolean {
  const crds = state.filter((object) => isCrd(object) && isOfType(original, namesOf(object)));
  const cluster = new Cluster([...crds, original], Date.now);
  const type = cluster.types.forKind(original.apiVersion, original.kind);
  if (type === undefined) return false;
  const address = { type, namespace: original.metadata.namespace, name: original.metadata.name };
  try {
    const edited = edit(cluster.get(address));
    const { object } = cluster.update(address, edited, { dryRun: true });
    return compareValues(comparable(edited), comparable(object)).length === 0;
  } catch (error) {
    if (error instanceof ApiError || error instanceof NotModelled) return false;
    throw error;
  }
}
