import { isHelmRelease, isRemote, recordedTarget, wantedTarget } from '../../fakes/controllers/flux/helm-release.ts';
import { fromSecret, RELEASE_SECRET_TYPE } from '../../fakes/helm/engine/release.ts';
import { manifestObjects } from '../../fakes/helm/engine/resources.ts';
import { HELM_RELEASE } from '../../fakes/tool.ts';
import { groupBy } from '../../fakes/values/groups.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { withDefaultValues, withValue } from '../../fakes/values/paths.ts';
import { identity, namesObject, namesTarget, type Reference } from './reference.ts';

/** Whether a reference is to helm releases, which are no objects of the cluster. */
export function isRelease({ type, resource }: Reference): boolean {
  return type === HELM_RELEASE && resource === undefined;
}

/** The objects that a reference names. A helm release is given as the record of its last revision, unless it is uninstalled. */
export function findNamed(reference: Reference, objects: KubeObject[]): KubeObject[] {
  if (!isRelease(reference)) return objects.filter((object) => namesObject(reference, object));
  const secrets = objects
    .filter((object) => storesRelease(reference, object))
    .sort((a, b) => Number(b.metadata.labels?.version) - Number(a.metadata.labels?.version));
  return groupBy(secrets, ({ metadata }) => `${metadata.namespace}/${metadata.labels?.name}`).flatMap(([last]) => {
    const { namespace, labels = {} } = last.metadata;
    const record = fromSecret(last) as JsonObject | undefined;
    const metadata = { namespace, name: labels.name ?? '' };
    return labels.status === 'uninstalled'
      ? []
      : [{ ...record, apiVersion: 'helm.sh/v3', kind: HELM_RELEASE, metadata }];
  });
}

/** Whether a reference names an object, or names the helm release that the object stores or belongs to. */
export function isPartOf(reference: Reference, object: KubeObject): boolean {
  if (!isRelease(reference)) return namesObject(reference, object);
  const { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace } =
    object.metadata.annotations ?? {};
  return (
    storesRelease(reference, object) ||
    (name !== undefined && namesTarget(reference, { type: HELM_RELEASE, namespace, name }))
  );
}

export function storesRelease(reference: Reference, object: KubeObject): boolean {
  const { namespace, labels } = object.metadata;
  return isRevision(object) && namesTarget(reference, { type: HELM_RELEASE, namespace, name: labels?.name });
}

/** Whether an object is the Secret in which helm keeps one revision of a release. */
export function isRevision({ kind, metadata }: KubeObject): boolean {
  return kind === 'Secret' && metadata.labels?.owner === 'helm';
}

/** By the `NAMESPACE/NAME` of the release. */
export function deployedSecrets(objects: KubeObject[]): Map<string, KubeObject> {
  const secrets = objects.filter(
    ({ type, metadata }) => type === RELEASE_SECRET_TYPE && metadata.labels?.status === 'deployed',
  );
  return new Map(secrets.map((secret) => [`${secret.metadata.namespace}/${secret.metadata.labels?.name}`, secret]));
}

export function fluxReleases(objects: KubeObject[]): Set<string> {
  const targets = objects
    .filter((each) => isHelmRelease(each) && !isRemote(each))
    .map((each) => recordedTarget(each) ?? wantedTarget(each));
  return new Set(targets.map(({ storageNamespace, name }) => `${storageNamespace}/${name}`));
}

/** The objects in a revision's manifest, each with the live one of its name. `live` is by `identity`. */
export function renderedIn(secret: KubeObject | undefined, live: Map<string, KubeObject>) {
  if (secret === undefined) return [];
  const { manifest, namespace } = fromSecret(secret) ?? {};
  return manifestObjects(manifest).flatMap((rendered) => {
    const placed = withDefaultValues(rendered, { 'metadata.namespace': namespace });
    const object =
      live.get(identity(placed)) ?? live.get(identity(withValue(rendered, 'metadata.namespace', undefined)));
    return object ? [{ object, rendered }] : [];
  });
}
