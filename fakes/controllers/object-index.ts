import type { Change } from '../cluster/store.ts';
import { innerMap } from '../values/groups.ts';
import type { KubeObject } from '../values/json.ts';
import { controllerOf, ownerReferencesOf } from '../values/object-metadata.ts';
import { textAt } from '../values/paths.ts';

/** Finds stored objects by uid, by owner and by namespace, in time that does not grow with the cluster. */
export class ObjectIndex {
  readonly #objects = new Map<string, KubeObject>();
  readonly #groups = new Map<string, Map<string, KubeObject>>();

  update({ before, after }: Change): void {
    if (before) {
      if (!after) this.#objects.delete(before.metadata.uid ?? '');
      for (const group of groupsOf(before)) this.#groups.get(group)?.delete(instanceKey(before));
    }
    if (!after) return;
    this.#objects.set(after.metadata.uid ?? '', after);
    for (const group of groupsOf(after)) innerMap(this.#groups, group).set(instanceKey(after), after);
  }

  /** An object and, if it is a pod or a ReplicaSet, the workloads that control it. */
  withWorkloads(object: KubeObject): KubeObject[] {
    const chain = [object];
    for (const part of chain) {
      if (part.kind !== 'Pod' && part.kind !== 'ReplicaSet') break;
      const { uid, name } = controllerOf(part) ?? {};
      const owner = this.byUid(textAt(uid, ''));
      if (owner && owner.metadata.name === name && !chain.includes(owner)) chain.push(owner);
    }
    return chain;
  }

  readonly byUid = (uid = ''): KubeObject | undefined => this.#objects.get(uid);
  readonly dependentsOf = (uid = ''): KubeObject[] => [...(this.#groups.get(`owner ${uid}`)?.values() ?? [])];
  readonly inNamespace = (name: string): KubeObject[] => [...(this.#groups.get(`in ${name}`)?.values() ?? [])];
}

/** Tells an object from a later one of the same name, and from a hand-written copy that shares its uid. */
export function instanceKey({ kind, metadata: { uid, namespace, name } }: KubeObject): string {
  return `${uid} ${kind}/${namespace}/${name}`;
}

function groupsOf(object: KubeObject): string[] {
  const { metadata } = object;
  const owners = ownerReferencesOf(object).map((owner) => `owner ${textAt(owner, 'uid')}`);
  return metadata.namespace ? [...owners, `in ${metadata.namespace}`] : owners;
}
