import { type Discovery, typeName } from '../../fakes/cluster/api.ts';
import { BUILT_IN_TYPES, CRDS } from '../../fakes/cluster/types/built-in.ts';
import type { Target } from '../../fakes/tool.ts';
import { RELEASES } from './releases.ts';
import type { Snapshot } from './source.ts';

/** What a snapshot knows of its cluster. An answer from outside this is the fake's, not the cluster's. */
export class Holdings {
  /** By `typeName`. */
  readonly types: Set<string>;
  readonly #served: Set<string>;
  readonly #written = new Set<string>();

  constructor({ headers, dumped }: Snapshot, discovery: Discovery) {
    const present = dumped.flatMap(({ apiVersion, kind }) => discovery.forKind(apiVersion, kind) ?? []);
    this.types = new Set([...headers.flatMap(({ types }) => types), ...present.map(typeName)]);
    this.#served = new Set([...BUILT_IN_TYPES, ...discovery.all()].map(typeName)).add(RELEASES);
  }

  get hasDefinitions(): boolean {
    return this.types.has(typeName(CRDS));
  }

  /** The CRDs were taken, and none of them defined this type. */
  isAbsent(type: string): boolean {
    return this.hasDefinitions && !this.#served.has(type);
  }

  knows(target: Target): boolean {
    return this.types.has(target.type) || this.isAbsent(target.type) || this.#written.has(keyOf(target));
  }

  /** An object that a migration wrote whole is known, whatever its type. */
  wrote(target: Required<Pick<Target, 'name'>> & Target): void {
    this.#written.add(keyOf(target));
  }
}

function keyOf({ type, namespace = '', name = '' }: Target): string {
  return `${type}/${namespace}/${name}`;
}
