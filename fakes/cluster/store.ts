import { typeName, type ResourceType } from './api.ts';
import type { KubeObject } from '../values/json.ts';

type Named = Pick<ResourceType, 'group' | 'plural'>;

/** One write to the store. A new object has no `before`, and a removed one no `after`. */
export type Change = { before?: KubeObject; after: KubeObject } | { before: KubeObject; after?: undefined };

/** Objects by type and key, as etcd holds them. All versions of a type are stored together. */
export class Store {
  readonly #byType = new Map<string, Map<string, KubeObject>>();
  /** Is told of each change while its request is still under way. */
  onChange?: (change: Change) => void;

  get(type: Named, namespace: string | undefined, name: string): KubeObject | undefined {
    return this.#byType.get(typeName(type))?.get(keyOf({ namespace, name }));
  }

  put(type: Named, object: KubeObject): void {
    const objects = this.#byType.get(typeName(type)) ?? new Map<string, KubeObject>();
    const before = objects.get(keyOf(object.metadata));
    this.#byType.set(typeName(type), objects.set(keyOf(object.metadata), object));
    this.onChange?.({ before, after: object });
  }

  remove(type: Named, object: KubeObject): void {
    const before = this.get(type, object.metadata.namespace, object.metadata.name);
    this.#byType.get(typeName(type))?.delete(keyOf(object.metadata));
    if (before) this.onChange?.({ before });
  }

  count(type: Named): number {
    return this.#byType.get(typeName(type))?.size ?? 0;
  }

  /** In the order of etcd's keys, where `a-b/x` comes before `a/x`. */
  list(type: Named, namespace?: string): KubeObject[] {
    return inOrder(this.#byType.get(typeName(type)), namespace ? `${namespace}/` : '');
  }

  all(): KubeObject[] {
    return [...this.#byType.keys()].sort().flatMap((name) => inOrder(this.#byType.get(name), ''));
  }
}

function inOrder(objects: Map<string, KubeObject> | undefined, prefix: string): KubeObject[] {
  if (!objects) return [];
  const keys = [...objects.keys()].filter((key) => key.startsWith(prefix));
  return keys.sort().map((key) => objects.get(key)!);
}

function keyOf({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}
