import { fromSecret } from '../../fakes/helm/engine/release.ts';
import { HELM_RELEASE } from '../../fakes/tool.ts';
import { groupBy } from '../../fakes/values/groups.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { namesObject, namesTarget, type Reference } from './reference.ts';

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
