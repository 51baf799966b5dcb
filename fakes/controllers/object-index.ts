import type { Change } from '../cluster/store.ts';
import type { KubeObject } from '../values/json.ts';
import { objectsAt, textAt } from '../values/paths.ts';

/** Finds stored objects by uid, by owner and by namespace, in time that does not grow with the cluster. */
export class ObjectIndex {
  readonly #objects = new Map<string, KubeObject>();
  readonly #groups = new Map<string, Map<string, KubeObject>>();

  update({ before, after }: Change): void {
    if (before) {
      if (!after) this.#objects.delete(before.metadata.uid ?? '');
      for (const group of groupsOf(before)) this.#groups.get(group)?.delete(keyOf(before));
    }
    if (!after) return;
    this.#objects.set(after.metadata.uid ?? '', after);
    for (const group of groupsOf(after)) {
      const members = this.#groups.get(group) ?? new Map<string, KubeObject>();
      this.#groups.set(group, members.set(keyOf(after), after));
    }
  }

  /** An object and, if it is a pod or a ReplicaSet, the workloads that control it. */
  withWorkloads(object: KubeObject): KubeObject[] {
    const line = [object];
    for (const part of line) {
      if (part.kind !== 'Pod' && part.kind !== 'ReplicaSet') break;
      const { uid, name } = objectsAt(part.metadata, 'ownerReferences').find(({ controller }) => controller) ?? {};
      const owner = this.byUid(textAt(uid, ''));
      if (owner && owner.metadata.name === name && !line.includes(owner)) line.push(owner);
    }
    return line;
  }

  readonly byUid = (uid = ''): KubeObject | undefined => this.#objects.get(uid);
  readonly dependentsOf = (uid = ''): KubeObject[] => [...(this.#groups.get(`owner ${uid}`)?.values() ?? [])];
  readonly inNamespace = (name: string): KubeObject[] => [...(this.#groups.get(`in ${name}`)?.values() ?? [])];
}

/** Copies of an object in a hand-written state may share a uid. */
export function keyOf({ kind, metadata: { uid, namespace, name } }: KubeObject): string {
  return `${uid} ${kind}/${namespace}/${name}`;
}

function groupsOf({ metadata }: KubeObject): string[] {
  const owners = objectsAt(metadata, 'ownerReferences').map((owner) => `owner ${textAt(owner, 'uid')}`);
  return metadata.namespace ? [...owners, `in ${metadata.namespace}`] : owners;
}
