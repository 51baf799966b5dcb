import { InputError } from '../values/errors.ts';
import { equal, type KubeObject } from '../values/json.ts';
import { withDefaultValues, withValue } from '../values/paths.ts';
import type { ServerFacts } from './api.ts';
import { seedUid } from './identity.ts';
import { isWaiting } from './rules/extensions/crd-names.ts';
import { rulesOf } from './rules/of-type.ts';
import { decode } from './schema/decode.ts';
import { schemaOf } from './schema/of-type.ts';
import { Store } from './store.ts';
import { BUILT_IN_TYPES, CRDS, NAMESPACES } from './types/built-in.ts';
import { namesOf, typesOf } from './types/crd.ts';
import { Registry } from './types/registry.ts';
import { crdsOf, isCrd, isOfType } from './types/seed.ts';
import type { ServedType } from './types/served.ts';
import { withSeededHistory } from './versions/history.ts';

export const OWN_NAMESPACES = ['default', 'kube-node-lease', 'kube-public', 'kube-system'];

export interface Seeded {
  store: Store;
  types: Registry;
  /** The highest resourceVersion so far. */
  revision: number;
  /** The namespaces and CRDs that the seed only implies. */
  implicit: Set<KubeObject>;
}

/** Stores a seed as the server would have: with defaults and without unknown fields, but with its status and unchecked. */
export function seedState(seed: KubeObject[], time: string, server: ServerFacts): Seeded {
  const revision = seed.reduce((most, { metadata }) => Math.max(most, Number(metadata.resourceVersion) || 0), 0);
  const store = new Store();
  const state: Seeded = { store, types: new Registry(server, store), revision, implicit: new Set() };
  const { given, implied } = crdsOf(seed, state.types.builtIn);
  for (const crd of [...given.filter((one) => !isWaiting(one)), ...implied]) state.types.define(crd);
  const stored = given.map((crd) => [storeSeed(state, CRDS, crd, time), crd] as const);

  const namespaces = new Set<string>();
  // A claim takes its default from the StorageClasses, and a pod its priority from the PriorityClasses.
  const isClass = ({ kind }: KubeObject) => Number(kind.endsWith('Class'));
  for (const object of seed.toSorted((a, b) => isClass(b) - isClass(a))) {
    if (isCrd(object)) continue;
    const { namespace } = storeSeed(state, typeOf(object, state.types, given), object, time).metadata;
    if (namespace) namespaces.add(namespace);
  }
  for (const name of new Set([...namespaces, ...OWN_NAMESPACES])) {
    if (state.store.get(NAMESPACES, undefined, name)) continue;
    const [object, own] = [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, OWN_NAMESPACES.includes(name)];
    storeSeed(state, NAMESPACES, object, time, own);
  }
  for (const crd of implied) storeSeed(state, CRDS, crd, time, true);
  for (const [crd, seeded] of stored) state.store.put(CRDS, withSeededHistory(crd, seeded, state.revision));
  return state;
}

function typeOf(object: KubeObject, types: Registry, crds: KubeObject[]): ServedType {
  const served = types.forKind(object.apiVersion, object.kind) ?? types.all().find((type) => isOfType(object, type));
  // A CRD that serves no version still stores its objects.
  const unserved = () =>
    crds.filter((crd) => isOfType(object, namesOf(crd))).map((crd) => withValue(crd, 'spec.versions', [{}]));
  const type = served ?? unserved().flatMap(typesOf)[0];
  if (type) return type;
  const { apiVersion, kind, metadata } = object;
  const isNewer = BUILT_IN_TYPES.some((each) => isOfType(object, each));
  const flaw = isNewer ? `is newer than Kubernetes ${types.server.kubernetesVersion}` : 'cannot be the name of a kind';
  throw new InputError(`the state's object ${metadata.name}: "${kind}" in "${apiVersion}" ${flaw}`);
}

function storeSeed(state: Seeded, type: ServedType, given: KubeObject, time: string, isImplicit = false): KubeObject {
  const { uid, resourceVersion } = given.metadata;
  const rules = rulesOf(type);
  const namespace = type.namespaced ? given.metadata.namespace || 'default' : undefined;
  const decoded = withValue(decode(schemaOf(type), given).object as KubeObject, 'metadata.namespace', namespace);
  let object = withDefaultValues(decoded, {
    'metadata.uid': uid ?? seedUid(type, decoded.metadata),
    // An implied object uses up no resourceVersion, so a cluster seeded from another continues that one's numbers.
    'metadata.resourceVersion': resourceVersion ?? (isImplicit ? '1' : String(++state.revision)),
    'metadata.generation': rules.generation ? 1 : undefined,
    'metadata.creationTimestamp': time,
  });
  // An object that a server has stored has been through admission, and may since have lost what that added.
  const admitted = uid && resourceVersion && given.metadata.creationTimestamp && (type !== CRDS || given.status);
  if (rules.created && !admitted) {
    object = rules.created(object, { type, manager: '', subresource: '', time, seed: true, store: state.store });
  }
  if (equal(object, given)) object = given;
  if (isImplicit) state.implicit.add(object);
  state.store.put(type, object);
  return object;
}
