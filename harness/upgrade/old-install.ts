import { type Address, type Api, find, type Written } from '../../fakes/cluster/api.ts';
import { ownersOf, withOwners } from '../../fakes/cluster/ownership/owners.ts';
import { notFound } from '../../fakes/cluster/refusals.ts';
import { NAMESPACES } from '../../fakes/cluster/types/built-in.ts';
import { isImplied } from '../../fakes/cluster/types/implied.ts';
import { FLUX_GROUP, FLUX_MANAGER } from '../../fakes/controllers/flux/helm-release.ts';
import { KUSTOMIZE_GROUP } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import type { Invocation } from '../../fakes/tool.ts';
import { hasReason } from '../../fakes/values/errors.ts';
import type { Json, KubeObject } from '../../fakes/values/json.ts';
import { textAt, valueAt, withValue } from '../../fakes/values/paths.ts';
import { isAssumed } from '../../fakes/values/unknown.ts';
import type { LiveCluster } from '../attempt/backend.ts';
import { identity } from '../objects/reference.ts';

/** By these, helm and Flux know an object as one of a release's or of a Kustomization's. */
const MARKS = {
  labels: [
    'app.kubernetes.io/managed-by',
    ...[FLUX_GROUP, KUSTOMIZE_GROUP].flatMap((group) => [`${group}/name`, `${group}/namespace`]),
  ],
  annotations: ['meta.helm.sh/release-name', 'meta.helm.sh/release-namespace'],
};

/**
 * The install of old charts that the real cluster has already. It makes what the state lacks, and leaves the state's own
 * objects as they are: whatever has happened to them since the real install is what the upgrade will meet.
 */
export class OldInstall {
  /** By `identity`. */
  readonly #live: Set<string>;
  /** By `identity`: what a chart would have written to a live object. */
  readonly #written = new Map<string, Json>();
  /** The live objects that helm believes it has deleted, as it does with a hook before it makes it again. */
  readonly #hidden = new Set<string>();

  constructor(seed: KubeObject[]) {
    this.#live = new Set(seed.filter((object) => !isImplied(object) && !isAssumed(object)).map(identity));
  }

  /** The API that helm gets. `bookkeeper` makes the namespaces that the state lacks. */
  through(api: Api, bookkeeper: Api): Api {
    return this.#sparing(implyingNamespaces(api, bookkeeper));
  }

  /** The cluster that the calls of hooks reach. */
  forHooks(cluster: LiveCluster): LiveCluster {
    const answer: LiveCluster['answer'] = ({ invocation, ...call }) => {
      const run: Invocation['run'] = (world) => invocation.run({ ...world, api: this.#sparing(world.api) });
      return cluster.answer({ ...call, invocation: { ...invocation, run } });
    };
    return { ...cluster, answer };
  }

  /** The cluster, with each live object that a chart holds made over to its release. */
  adopted(objects: KubeObject[], major: 3 | 4): KubeObject[] {
    return objects.map((object) => {
      const written = this.#written.get(identity(object));
      return written === undefined ? object : withFluxAsManager(withMarks(object, written), major);
    });
  }

  #sparing(api: Api): Api {
    const liveAt = (address: Address) => {
      const object = find(api, address);
      return object && this.#live.has(identity(object)) ? object : undefined;
    };
    const spare = (address: Address, body: Json, write: (dryRun: boolean) => Written, isNew = false): Written => {
      const object = liveAt(address);
      const wasDeleted = object !== undefined && this.#hidden.delete(identity(object));
      if (object === undefined || (isNew && !wasDeleted)) return write(false);
      // An object that no release has marked is written by hand. If it contradicts the old chart, it shows nothing.
      if (!wasDeleted && !isMarked(object)) write(true);
      this.#written.set(identity(object), body);
      return { object, warnings: [] };
    };
    return {
      ...api,
      get: (address, ...rest) => {
        const object = api.get(address, ...rest);
        if (this.#hidden.has(identity(object))) throw notFound(address.type, address.name);
        return object;
      },
      create: (type, namespace, body, options) => {
        const address = { type, namespace, name: textAt(body, 'metadata.name') };
        return spare(address, body, () => api.create(type, namespace, body, options), true);
      },
      update: (address, body, options) =>
        spare(address, body, (dryRun) => api.update(address, body, { ...options, dryRun })),
      patch: (address, type, body, options) =>
        spare(address, body, (dryRun) => api.patch(address, type, body, { ...options, dryRun })),
      delete: (address, options) => {
        const object = liveAt(address);
        if (object) this.#hidden.add(identity(object));
        return object ?? api.delete(address, options);
      },
    };
  }
}

/** The namespaces that an installed chart writes to are in the real cluster too. */
function implyingNamespaces(api: Api, bookkeeper: Api): Api {
  function inNamespace<T>(name: string | undefined, write: () => T): T {
    try {
      return write();
    } catch (error) {
      if (!hasReason(error, 'NotFound') || error.details.kind !== 'namespaces') throw error;
      bookkeeper.create(NAMESPACES, undefined, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
      return write();
    }
  }
  return {
    ...api,
    create: (type, namespace, ...rest) => inNamespace(namespace, () => api.create(type, namespace, ...rest)),
    patch: (address, ...rest) => inNamespace(address.namespace, () => api.patch(address, ...rest)),
  };
}

function isMarked({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[MARKS.annotations[0]!] !== undefined;
}

function withMarks(object: KubeObject, written: Json): KubeObject {
  const paths = Object.entries(MARKS).flatMap(([map, keys]) => keys.map((key) => ['metadata', map, key]));
  const lacking = isMarked(object) ? [] : paths.filter((path) => valueAt(written, path) && !valueAt(object, path));
  return lacking.reduce((marked, path) => withValue(marked, path, valueAt(written, path)), object);
}

/**
 * An upgrade removes a field only if Flux alone owns it, so Flux takes over from whichever helm wrote the object. If none
 * did, the managers are left out, and the server works them out from the marks and the old manifest.
 */
function withFluxAsManager(object: KubeObject, major: 3 | 4): KubeObject {
  if (major === 3 || object.metadata.managedFields === undefined) return object;
  const owners = ownersOf(object);
  const helms = owners.filter(({ manager, subresource }) => ['helm', FLUX_MANAGER].includes(manager) && !subresource);
  if (helms[0] === undefined) return withValue(object, 'metadata.managedFields', undefined);
  const fields = new Set(helms.flatMap((owner) => [...owner.fields]));
  const heir = { ...helms[0], manager: FLUX_MANAGER, operation: 'Apply', fields };
  return withOwners(object, [heir, ...owners.filter((owner) => !helms.includes(owner))]);
}
