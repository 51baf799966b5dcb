import { type Api, splitApiVersion } from '../../fakes/cluster/api.ts';
import { BUILT_IN_TYPES, CRDS } from '../../fakes/cluster/types/built-in.ts';
import { namesOf } from '../../fakes/cluster/types/crd.ts';
import { alsoServing, impliedCrd, isImplied } from '../../fakes/cluster/types/implied.ts';
import { isCrd } from '../../fakes/cluster/types/seed.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import type { KnownTypes } from '../state/known-types.ts';

/** A manifest seldom says whether its kind has namespaces, so it is guessed from the name. */
const CLUSTER_SCOPED = /^Cluster[A-Z]|Class$/;
/** The server wants this of a CRD in one of Kubernetes' own groups. */
const APPROVAL = { 'api-approved.kubernetes.io': 'unapproved, implied by a chart' };

/** The kinds that charts render and a hand-written state does not mention. They are served, as those of a seed are. */
export class ImpliedKinds {
  /** As `Kind.group`. */
  readonly names = new Set<string>();
  readonly #defined: Set<string>;
  readonly #knownTypes: KnownTypes;

  constructor(seed: KubeObject[], knownTypes: KnownTypes) {
    const crds = seed.filter((object) => isCrd(object) && !isImplied(object)).map(namesOf);
    this.#defined = new Set(crds.map(({ kind, group }) => `${kind}.${group}`));
    this.#knownTypes = knownTypes;
  }

  /** A snapshot knows which types its cluster serves. */
  get isSnapshot(): boolean {
    return this.#knownTypes.header.takenAt !== '';
  }

  imply(api: Api, apiVersion: string, kind: string): boolean {
    if (api.types.forKind(apiVersion, kind)) return false;
    const { group, version } = splitApiVersion(apiVersion);
    const name = `${kind}.${group}`;
    const isBuiltIn = !group.includes('.') || BUILT_IN_TYPES.some((type) => type.group === group);
    if (isBuiltIn || this.#defined.has(name) || (this.isSnapshot && this.#knownTypes.isAbsent(name))) return false;
    const namespace = CLUSTER_SCOPED.test(kind) ? undefined : 'any';
    const crd = impliedCrd({ apiVersion, kind, metadata: { name: '', namespace } });
    const served = api.types.all().find((type) => type.group === group && type.kind === kind);
    const address = {
      type: CRDS,
      namespace: undefined,
      name: served ? `${served.plural}.${group}` : crd.metadata.name,
    };
    if (served === undefined)
      api.create(CRDS, undefined, { ...crd, metadata: { name: address.name, annotations: APPROVAL } });
    else if (this.names.has(name) || isImplied(api.get(address)))
      api.update(address, alsoServing(api.get(address), version));
    else return false;
    this.names.add(name);
    return true;
  }
}
