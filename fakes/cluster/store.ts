import { typeName, type ResourceType } from './api.ts';
import type { KubeObject } from '../values/json.ts';

type Named = Pick<ResourceType, 'group' | 'plural'>;

/** Objects by type and key, as etcd holds them. Every version of a type shares one shelf. */
export class Store {
  readonly #shelves = new Map<string, Map<string, KubeObject>>();

  get(type: Named, namespace: string | undefined, name: string): KubeObject | undefined {
    return this.#shelves.get(typeName(type))?.get(keyOf({ namespace, name }));
  }

  put(type: Named, object: KubeObject): void {
    const shelf = this.#shelves.get(typeName(type)) ?? new Map<string, KubeObject>();
    this.#shelves.set(typeName(type), shelf.set(keyOf(object.metadata), object));
  }

  remove(type: Named, object: KubeObject): void {
    this.#shelves.get(typeName(type))?.delete(keyOf(object.metadata));
  }

  count(type: Named): number {
    return this.#shelves.get(typeName(type))?.size ?? 0;
  }

  /** In the order of etcd's keys, where `a-b/x` comes before `a/x`. */
  list(type: Named, namespace?: string): KubeObject[] {
    return inOrder(this.#shelves.get(typeName(type)), namespace ? `${namespace}/` : '');
  }

  all(): KubeObject[] {
    return [...this.#shelves.keys()].sort().flatMap((name) => inOrder(this.#shelves.get(name), ''));
  }
}

function inOrder(shelf: Map<string, KubeObject> | undefined, prefix: string): KubeObject[] {
  if (!shelf) return [];
  const keys = [...shelf.keys()].filter((key) => key.startsWith(prefix));
  return keys.sort().map((key) => shelf.get(key)!);
}

function keyOf({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}
