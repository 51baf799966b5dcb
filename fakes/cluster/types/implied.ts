import { at, type JsonObject, type KubeObject } from '../../values/json.ts';
import { objectsAt, valueAt, withDefaultValues, withValue } from '../../values/paths.ts';
import { splitApiVersion, typeName } from '../api.ts';
import { namesOf } from './crd.ts';
import { guessPlural } from './served.ts';

const IMPLIED = 'seatrial/implied';
const ANYTHING = { 'x-kubernetes-preserve-unknown-fields': true };
const OPEN_OBJECT = { type: 'object', ...ANYTHING };
const ESSENTIALS = ['spec.group', 'spec.names.plural', 'spec.names.kind', 'spec.scope', 'spec.versions'];
const READY = '.status.conditions[?(@.type=="Ready")]';

/** The HelmRelease that is served when the state has no CRD for it. */
export const HELM_RELEASE_CRD = standIn('helm.toolkit.fluxcd.io', 'HelmRelease', {
  scope: 'Namespaced',
  shortNames: ['hr'],
  version: {
    name: 'v2',
    subresources: { status: {} },
    additionalPrinterColumns: [
      { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
      { name: 'Ready', type: 'string', jsonPath: `${READY}.status` },
      { name: 'Status', type: 'string', jsonPath: `${READY}.message` },
    ],
    schema: { openAPIV3Schema: { type: 'object', properties: { spec: OPEN_OBJECT, status: OPEN_OBJECT } } },
  },
});

/** Whether this is a CRD that the cluster made up for a type that the state only implied. */
export function isImplied(object: KubeObject): boolean {
  return at(object.metadata, 'annotations', IMPLIED) !== undefined;
}

/** An implied CRD that a script has redefined is no longer marked as implied. */
export function asDefined(crd: KubeObject): KubeObject {
  if (!isImplied(crd)) return crd;
  const { [IMPLIED]: mark, ...annotations } = crd.metadata.annotations ?? {};
  return withValue(crd, 'metadata.annotations', Object.keys(annotations).length > 0 ? annotations : undefined);
}

/** A permissive CRD for an object of an unknown kind. */
export function impliedCrd({ apiVersion, kind, metadata }: KubeObject): KubeObject {
  const { group, version } = splitApiVersion(apiVersion);
  // Flux tells a new spec by the generation, which its own status must leave alone.
  const isKustomization = group === 'kustomize.toolkit.fluxcd.io';
  return standIn(group, kind, {
    scope: metadata.namespace ? 'Namespaced' : 'Cluster',
    shortNames: isKustomization ? ['ks'] : undefined,
    version: {
      name: version,
      schema: { openAPIV3Schema: OPEN_OBJECT },
      ...(isKustomization && { subresources: { status: {} } }),
    },
  });
}

/** The same CRD, serving one more version just as its first. */
export function alsoServing(crd: KubeObject, name: string): KubeObject {
  const versions = objectsAt(crd, 'spec.versions');
  return withValue(crd, 'spec.versions', [...versions, { ...versions[0], name, storage: false }]);
}

/** Fills in what a partial CRD leaves out, from the objects of its type or from the built-in HelmRelease. */
export function completeCrd(crd: KubeObject, objects: KubeObject[]): KubeObject {
  if (ESSENTIALS.every((path) => valueAt(crd, path))) return crd;
  const { group, plural, kind } = namesOf(crd);
  const example = objects.find(
    (object) =>
      object.apiVersion.startsWith(`${group}/`) && (object.kind === kind || guessPlural(object.kind) === plural),
  );
  const guess = example ?? { apiVersion: `${group}/v1`, kind, metadata: { name: '', namespace: 'default' } };
  const { spec } = crd.metadata.name === HELM_RELEASE_CRD.metadata.name ? HELM_RELEASE_CRD : impliedCrd(guess);
  return withDefaultValues(crd, {
    'spec.group': group,
    'spec.names.plural': plural,
    'spec.names.kind': at(spec, 'names', 'kind'),
    'spec.names.shortNames': at(spec, 'names', 'shortNames'),
    'spec.scope': at(spec, 'scope'),
    'spec.versions': at(spec, 'versions'),
  });
}

function standIn(
  group: string,
  kind: string,
  { scope, shortNames, version }: { scope: string; shortNames?: string[]; version: JsonObject },
): KubeObject {
  const plural = guessPlural(kind);
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: typeName({ plural, group }), annotations: { [IMPLIED]: 'true' } },
    spec: {
      group,
      scope,
      names: { kind, plural, ...(shortNames && { shortNames }) },
      versions: [{ served: true, storage: true, ...version }],
    },
  };
}
