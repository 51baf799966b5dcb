import { byBytes } from '../../go/order.ts';
import { apiVersionOf, type Discovery } from '../api.ts';
import type { KubeObject } from '../../values/json.ts';
import { BUILT_IN_TYPES } from './built-in.ts';
import { typesOf } from './crd.ts';
import { isImplied } from './implied.ts';
import { compareVersions, type ServedType } from './served.ts';
import { resolveSpelling } from './spelling.ts';

const BUILT_IN_KINDS = byKind(BUILT_IN_TYPES);

/** The types that one cluster serves. */
export class Registry implements Discovery {
  readonly #defined = new Map<string, ServedType[]>();
  #index: { all: ServedType[]; kinds: Map<string, ServedType> } | undefined;

  all(): ServedType[] {
    return this.#indexed().all;
  }

  resolve(spelling: string): ServedType | undefined {
    return resolveSpelling(this.all(), spelling);
  }

  forKind(apiVersion: string, kind: string): ServedType | undefined {
    const key = `${apiVersion} ${kind}`;
    return BUILT_IN_KINDS.get(key) ?? this.#indexed().kinds.get(key);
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
    return (this.#index = { all: [...BUILT_IN_TYPES, ...custom], kinds: byKind(custom) });
  }
}

function byKind(types: ServedType[]): Map<string, ServedType> {
  return new Map(types.map((type) => [`${apiVersionOf(type)} ${type.kind}`, type]));
}

function discoveryOrder(a: ServedType, b: ServedType): number {
  return byBytes(a.group, b.group) || compareVersions(a.version, b.version) || byBytes(a.plural, b.plural);
}
