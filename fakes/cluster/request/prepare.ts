import { goJson } from '../../go/json.ts';
import { objectsAt, withDefaultValues, withValue, withValues } from '../../values/paths.ts';
import { changed } from '../rules/checks/causes.ts';
import { rulesOf } from '../rules/of-type.ts';
import { decode } from '../schema/decode.ts';
import { schemaOf } from '../schema/of-type.ts';
import type { ServedType } from '../types/served.ts';
import { equal, type JsonObject, type KubeObject } from '../../values/json.ts';
import type { Write } from './write.ts';

/** A new object with what the server sets, and without what a client may not set. */
export function prepareCreate(write: Write, body: KubeObject, uid: string): KubeObject {
  const { type, time } = write;
  const rules = rulesOf(type);
  // A kubelet registers its Node with a status.
  const keepsStatus = !type.subresources.includes('status') || (!type.custom && type.kind === 'Node');
  const blank = keepsStatus ? body.status : type.custom ? undefined : decode(schemaOf(type), {}).object.status;
  const object = withValues(withDistinctOwners(body), {
    status: blank,
    'metadata.uid': uid,
    'metadata.creationTimestamp': time,
    'metadata.generation': rules.generation ? 1 : body.metadata.generation,
    'metadata.deletionTimestamp': undefined,
    'metadata.deletionGracePeriodSeconds': undefined,
    'metadata.selfLink': undefined,
  });
  return withStatusDefault(type, rules.created?.(object, write) ?? object);
}

/** The object to store when a client sends `body` for `old`. */
export function prepareUpdate(write: Write, body: KubeObject, old: KubeObject): KubeObject {
  const { type, subresource } = write;
  const rules = rulesOf(type);
  const { uid, resourceVersion, generation, creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds } =
    old.metadata;
  const sent = withValues(
    withDefaultValues(withDistinctOwners(body), {
      'metadata.uid': uid,
      'metadata.deletionGracePeriodSeconds': deletionGracePeriodSeconds,
    }),
    {
      'metadata.resourceVersion': resourceVersion,
      'metadata.generation': generation,
      'metadata.creationTimestamp': creationTimestamp,
      'metadata.deletionTimestamp': deletionTimestamp ?? body.metadata.deletionTimestamp,
    },
  );
  if (subresource === 'finalize') return withValue(sent, 'status', old.status);
  if (subresource === 'status') {
    // A custom resource's status is all that changes here; a built-in type lets most of its metadata through too.
    const metadata = type.custom ? { ...old.metadata, managedFields: sent.metadata.managedFields } : sent.metadata;
    const labels = type.kind === 'Deployment' ? old.metadata.labels : metadata.labels;
    return withValues(old, { metadata, 'metadata.labels': labels, status: sent.status });
  }
  const own = type.subresources.includes('status') ? withValue(sent, 'status', old.status) : sent;
  const object = rules.updated?.(own, old, write) ?? own;
  return rules.generation && isNewGeneration(type, object, old)
    ? withValue(object, 'metadata.generation', (generation ?? 0) + 1)
    : object;
}

/** A write that changes only the times in `managedFields` is no change. */
export function isUnchanged(object: KubeObject, old: KubeObject): boolean {
  const owners = (of: KubeObject) => objectsAt(of, 'metadata.managedFields').map((entry) => ({ ...entry, time: '' }));
  const hasAll = (some: JsonObject[], all: JsonObject[]) => all.every((a) => some.some((b) => equal(a, b)));
  const bare = (of: KubeObject) => withValue(of, 'metadata.managedFields', undefined);
  return equal(bare(object), bare(old)) && hasAll(owners(object), owners(old)) && hasAll(owners(old), owners(object));
}

function isNewGeneration(type: ServedType, object: KubeObject, old: KubeObject): boolean {
  // A Deployment's annotations are copied to its ReplicaSets, so they count.
  if (!type.custom && type.kind === 'Deployment' && changed(object, old, 'metadata.annotations')) return true;
  const content = (of: KubeObject) => ({ ...of, metadata: undefined, status: type.custom ? of.status : undefined });
  return !equal(content(object), content(old));
}

/** A CRD may give `status` a default, as Flux's do, which every read then shows. */
function withStatusDefault(type: ServedType, object: KubeObject): KubeObject {
  return type.custom && object.status === undefined
    ? withValue(object, 'status', decode(schemaOf(type), {}).object.status)
    : object;
}

function withDistinctOwners(object: KubeObject): KubeObject {
  const owners = objectsAt(object, 'metadata.ownerReferences');
  const distinct = new Map(owners.map((owner) => [goJson(owner), owner]));
  return distinct.size < owners.length ? withValue(object, 'metadata.ownerReferences', [...distinct.values()]) : object;
}
