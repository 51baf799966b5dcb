import { innerMap } from '../values/groups.ts';
import type { KubeObject } from '../values/json.ts';
import { type ResourceType, typeName } from './api.ts';

type Named = Pick<ResourceType, 'group' | 'plural'>;

/** One write to the store. A new object has no `before`, and a removed one no `after`. */
export type Change = { before?: KubeObject; after: KubeObject } | { before: KubeObject; after?: undefined };

/** Objects by namespace and name. The namespace of a cluster-scoped object is empty. */
type Namespaces = Map<string, Map<string, KubeObject>>;

/** Objects by type and key, as etcd holds them. All versions of a type are stored together. */
export class Store {
  readonly #byType = new Map<string, Namespaces>();
  /** The names of objects by type, namespace and label `name`, by which helm asks for the revisions of each release. */
  readonly #labelled = new Map<string, Set<string>>();
  /** Is told of each change while its request is still under way. */
  onChange?: (change: Change) => void;

  get(type: Named, namespace: string | undefined, name: string): KubeObject | undefined {
    return this.#byType
      .get(typeName(type))
      ?.get(namespace ?? '')
      ?.get(name);
  }

  put(type: Named, object: KubeObject): void {
    const { namespace = '', name } = object.metadata;
    const objects = innerMap(innerMap(this.#byType, typeName(type)), namespace);
    const before = objects.get(name);
    objects.set(name, object);
    const label = object.metadata.labels?.name;
    const key = typeof label === 'string' && [typeName(type), namespace, label].join();
    if (key) this.#labelled.set(key, (this.#labelled.get(key) ?? new Set<string>()).add(name));
    this.onChange?.({ before, after: object });
  }

  remove(type: Named, object: KubeObject): void {
    const { namespace = '', name } = object.metadata;
    const namespaces = this.#byType.get(typeName(type));
    const objects = namespaces?.get(namespace);
    const before = objects?.get(name);
    objects?.delete(name);
    if (objects?.size === 0) namespaces?.delete(namespace);
    if (before) this.onChange?.({ before });
  }

  /** Puts an object in another namespace. It is the same object, so nobody is told that it was removed. */
  move(type: Named, before: KubeObject, after: KubeObject): void {
    const { onChange } = this;
    this.onChange = undefined;
    this.remove(type, before);
    this.put(type, after);
    this.onChange = onChange;
    onChange?.({ before, after });
  }

  isEmpty(type: Named): boolean {
    return !this.#byType.get(typeName(type))?.size;
  }

  /** In the order of etcd's keys, where `a-b/x` comes before `a/x`. */
  list(type: Named, namespace?: string): KubeObject[] {
    const namespaces = this.#byType.get(typeName(type));
    return namespace ? byName(namespaces?.get(namespace)) : inOrder(namespaces);
  }

  /** All that have a label `name` with this value, and perhaps some that once had. */
  listLabelled(type: Named, namespace: string, label: string): KubeObject[] {
    const names = [...(this.#labelled.get([typeName(type), namespace, label].join()) ?? [])];
    return names.sort().flatMap((name) => this.get(type, namespace, name) ?? []);
  }

  all(): KubeObject[] {
    return [...this.#byType.keys()].sort().flatMap((name) => inOrder(this.#byType.get(name)));
  }
}

function inOrder(namespaces: Namespaces | undefined): KubeObject[] {
  const prefixes = [...(namespaces?.keys() ?? [])].map((namespace) => `${namespace}/`);
  return prefixes.sort().flatMap((prefix) => byName(namespaces?.get(prefix.slice(0, -1))));
}

function byName(objects: Map<string, KubeObject> | undefined): KubeObject[] {
  return objects ? [...objects.keys()].sort().map((name) => objects.get(name)!) : [];
}
