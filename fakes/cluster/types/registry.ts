import { byBytes } from '../../go/order.ts';
import { equal, type KubeObject } from '../../values/json.ts';
import { TextMemo } from '../../values/text-memo.ts';
import { apiVersionOf, type Discovery, type ServerFacts } from '../api.ts';
import type { Store } from '../store.ts';
import { API_SERVICES, builtInTypes } from './built-in.ts';
import { typesOf } from './crd.ts';
import { isImplied } from './implied.ts';
import { compareVersions, type ServedType } from './served.ts';
import { advertisedBy, minorOf } from './server.ts';
import { resolveSpelling } from './spelling.ts';

/** The types that one cluster serves. */
export class Registry implements Discovery {
  readonly server: ServerFacts;
  readonly builtIn: ServedType[];
  readonly #builtInKinds: Map<string, ServedType>;
  readonly #store: Store;
  readonly #defined = new Map<string, ServedType[]>();
  #advertised: { index: object; services: KubeObject[]; entries: string[] } | undefined;
  #index: { all: ServedType[]; kinds: Map<string, ServedType>; resolved: TextMemo<ServedType | undefined> } | undefined;

  constructor(server: ServerFacts, store: Store) {
    this.server = server;
    this.builtIn = builtInTypes(minorOf(server));
    this.#builtInKinds = byKind(this.builtIn);
    this.#store = store;
  }

  advertised(): string[] {
    const [index, services] = [this.#indexed(), this.#store.list(API_SERVICES)];
    if (!equal(services, this.#advertised?.services) || index !== this.#advertised?.index)
      this.#advertised = { index, services, entries: advertisedBy(index.all, this.server, services) };
    return this.#advertised.entries;
  }

  all(): ServedType[] {
    return this.#indexed().all;
  }

  resolve(spelling: string): ServedType | undefined {
    const { all, resolved } = this.#indexed();
    return resolved.get(spelling, () => resolveSpelling(all, spelling));
  }

  forKind(apiVersion: string, kind: string): ServedType | undefined {
    const key = `${apiVersion} ${kind}`;
    return this.#builtInKinds.get(key) ?? this.#indexed().kinds.get(key);
  }

  define(crd: KubeObject): void {
    const before = this.#defined.get(crd.metadata.name) ?? [];
    const types = typesOf(crd).map((type) => {
      const old = before.find(({ version }) => version === type.version) ?? before[0];
      return { ...type, guessed: isImplied(crd) && type.subresources.length === 0, seeded: old?.seeded ?? old };
    });
    this.#defined.set(crd.metadata.name, types);
    this.#index = undefined;
  }

  forget(crd: KubeObject): void {
    this.#defined.delete(crd.metadata.name);
    this.#index = undefined;
  }

  #indexed() {
    if (this.#index) return this.#index;
    const custom = [...this.#defined.values()].flat().sort(discoveryOrder);
    return (this.#index = { all: [...this.builtIn, ...custom], kinds: byKind(custom), resolved: new TextMemo() });
  }
}

function byKind(types: ServedType[]): Map<string, ServedType> {
  return new Map(types.map((type) => [`${apiVersionOf(type)} ${type.kind}`, type]));
}

function discoveryOrder(a: ServedType, b: ServedType): number {
  return byBytes(a.group, b.group) || compareVersions(a.version, b.version) || byBytes(a.plural, b.plural);
}
