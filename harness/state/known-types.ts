import { type Discovery, typeName } from '../../fakes/cluster/api.ts';
import { BUILT_IN_TYPES } from '../../fakes/cluster/types/built-in.ts';
import { RELEASES } from '../../fakes/controllers/flux/helm-release.ts';
import type { Target } from '../../fakes/tool.ts';
import type { State } from './read.ts';
import type { SnapshotHeader } from './snapshot.ts';

/** What to do about a type that is not known. */
export const COMPLETE_THE_STATE =
  'take the snapshot with --upgrade and the types that are read, or say `complete: true` of a hand-written state';

/** The types that a state holds in full. For any other type, the real cluster may answer differently from the fake. */
export class KnownTypes {
  /** The header of a state that is saved from this one: an object that a script creates makes no type known. */
  readonly header: SnapshotHeader;
  readonly #types: Set<string>;
  /** The types of the fake cluster. */
  readonly #defined: Set<string>;
  /** The types that only the real one has, by every name. Undefined if the snapshot does not say. */
  readonly #others: { type: string; group: string; names: string[] }[] | undefined;
  readonly #written = new Set<string>();

  constructor({ headers, dumped, complete, server }: State, discovery: Discovery) {
    const present = dumped.flatMap(({ apiVersion, kind }) => discovery.forKind(apiVersion, kind) ?? []);
    this.#types = new Set([...headers.flatMap(({ types }) => types), ...present.map(typeName)]);
    this.#defined = new Set([...BUILT_IN_TYPES, ...discovery.all()].map(typeName)).add(RELEASES);
    const served = headers.find((header) => header.served)?.served ?? (complete ? {} : undefined);
    const { context = '', takenAt = '' } = headers[0] ?? {};
    const types = [...this.#types];
    this.header = { version: 1, context, takenAt, types, served, ...server, ...(complete && { complete }) };
    this.#others =
      served &&
      Object.entries(served)
        .filter(([type]) => !complete && !this.#defined.has(type))
        .map(([type, names]) => {
          const [plural = '', ...group] = type.split('.');
          return { type, group: group.join('.'), names: [plural, ...names] };
        });
  }

  /** It was taken from a real cluster, so it knows which types that serves. */
  get isSnapshot(): boolean {
    return this.header.takenAt !== '';
  }

  /** A release that has no helm Secret here was never installed. */
  get showsEveryInstall(): boolean {
    return this.isSnapshot && this.knows({ type: 'secrets' });
  }

  /** What the snapshot lacks to list the types of a group, or of all groups. */
  lackingForDiscovery(group?: string): string[] {
    const lacking = this.#others?.filter((type) => group === undefined || type.group === group);
    return lacking?.map(({ type }) => type) ?? ['the list of served types, which `seatrial snapshot` records'];
  }

  /** The snapshot lists the served types, and none could be meant by this spelling. */
  isAbsent(spelling: string): boolean {
    const [name = '', ...parts] = spelling.toLowerCase().split('.');
    const rest = parts.join('.');
    const isMeant = this.#others?.some(
      ({ group, names }) => names.includes(name) && (group.startsWith(rest) || rest.endsWith(group)),
    );
    return isMeant === false && !this.#defined.has(spelling);
  }

  knows(target: Target): boolean {
    return (
      this.header.complete ||
      this.#types.has(target.type) ||
      this.isAbsent(target.type) ||
      this.#written.has(keyOf(target))
    );
  }

  /** An object that a migration wrote whole is known, whatever its type. */
  wrote(target: Required<Pick<Target, 'name'>> & Target): void {
    this.#written.add(keyOf(target));
  }
}

/** The header for a state that is saved from this one. A plain dump stays one, so that `exec` can build it up. */
export function savedHeader(state: State, types: Discovery): SnapshotHeader | undefined {
  return state.headers.length > 0 || state.complete ? new KnownTypes(state, types).header : undefined;
}

function keyOf({ type, namespace = '', name = '' }: Target): string {
  return `${type}/${namespace}/${name}`;
}
