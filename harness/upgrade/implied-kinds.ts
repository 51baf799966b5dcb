import { type Api, splitApiVersion, typeName } from '../../fakes/cluster/api.ts';
import { BUILT_IN_TYPES, CRDS } from '../../fakes/cluster/types/built-in.ts';
import { namesOf } from '../../fakes/cluster/types/crd.ts';
import { alsoServing, impliedCrd, isImplied } from '../../fakes/cluster/types/implied.ts';
import { isCrd } from '../../fakes/cluster/types/seed.ts';
import { type Effect, isDeletion } from '../../fakes/controllers/controller.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { withValue } from '../../fakes/values/paths.ts';
import { firstLines } from '../../fakes/values/text.ts';
import type { KnownTypes } from '../state/known-types.ts';
import type { Concessions } from './flux/concessions.ts';

/** A manifest seldom says whether its kind has namespaces, so it is guessed from the name. */
const CLUSTER_SCOPED = /^Cluster[A-Z]|Class$/;
/** Every cluster that Flux runs in serves these. */
const FLUX_KINDS = /\.toolkit\.fluxcd\.io$/;
/** The server wants this of a CRD in one of Kubernetes' own groups. */
const APPROVAL = { 'api-approved.kubernetes.io': 'unapproved, implied by a chart' };

/** The kinds that charts render and a hand-written state does not mention. They are served, as those of a seed are. */
export class ImpliedKinds {
  /** As `Kind.group`. */
  readonly #names = new Set<string>();
  readonly #defined: Set<string>;
  readonly #knownTypes: KnownTypes;

  constructor(seed: KubeObject[], knownTypes: KnownTypes) {
    this.#defined = new Set(seed.filter((object) => !isImplied(object)).flatMap((each) => definedBy(each) ?? []));
    this.#knownTypes = knownTypes;
  }

  notes(): string[] {
    const names = firstLines([...this.#names].filter((name) => !FLUX_KINDS.test(name)).sort(), 8).join(', ');
    return names ? [`the state has no CRD for ${names}, so any such object is accepted`] : [];
  }

  /** Gives the function that makes a cluster serve a kind. A kind whose CRD one of `changes` has deleted stays gone. */
  implier(api: Api, changes: Effect[][] = [], concessions?: Concessions) {
    const isDeleted = (name: string) =>
      changes.some((list) => list.some((each) => each.before && isDeletion(each) && definedBy(each.before) === name));
    return (apiVersion: string, kind: string, example?: KubeObject): boolean => {
      if (api.types.forKind(apiVersion, kind)) return false;
      const { group, version } = splitApiVersion(apiVersion);
      const name = `${kind}.${group}`;
      const isBuiltIn = !group.includes('.') || BUILT_IN_TYPES.some((type) => type.group === group);
      // The server has no alpha APIs here, but a real one may have them turned on.
      const isAlpha =
        version.includes('alpha') && group.includes('.') && !BUILT_IN_TYPES.some((type) => type.kind === kind);
      const isAbsent = this.#knownTypes.isSnapshot && this.#knownTypes.isAbsent(name);
      if ((isBuiltIn && !isAlpha) || isAbsent || this.#defined.has(name) || isDeleted(name)) return false;

      const served = api.types.all().find((type) => type.group === group && type.kind === kind);
      const address = served && { type: CRDS, namespace: undefined, name: typeName(served) };
      if (address && !this.#names.has(name) && !isImplied(api.get(address))) return false;
      if (!FLUX_KINDS.test(name) && concessions?.allows('guess-kind') === false) return false;
      if (address) api.update(address, alsoServing(api.get(address), version));
      else {
        const namespace = CLUSTER_SCOPED.test(kind) || (example && !example.metadata.namespace) ? undefined : 'any';
        const crd = impliedCrd({ apiVersion, kind, metadata: { name: '', namespace } });
        api.create(
          CRDS,
          undefined,
          withValue(crd, 'metadata.annotations', { ...crd.metadata.annotations, ...APPROVAL }),
        );
      }
      this.#names.add(name);
      return true;
    };
  }
}

function definedBy(object: KubeObject): string | undefined {
  return isCrd(object) ? `${namesOf(object).kind}.${namesOf(object).group}` : undefined;
}
