import { type Api, splitApiVersion } from '../../../cluster/api.ts';
import { at, type JsonObject, type KubeObject } from '../../../values/json.ts';
import { finalizersOf } from '../../../values/object-metadata.ts';
import { objectsAt, textAt, valueAt, withDefaultValues, withValue } from '../../../values/paths.ts';
import { findRelease, FLUX_FINALIZER, isHelmRelease, isSuspended, placeOf } from '../helm-release.ts';

export const KUSTOMIZE_GROUP = 'kustomize.toolkit.fluxcd.io';
export const KUSTOMIZATIONS = `kustomizations.${KUSTOMIZE_GROUP}`;

export function isKustomization({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'Kustomization' && apiVersion.startsWith(`${KUSTOMIZE_GROUP}/`);
}

export function isReconciledByFlux(object: KubeObject): boolean {
  return isHelmRelease(object) || isKustomization(object);
}

/** `place` is `NAMESPACE/NAME`. */
export function findKustomization(api: Api, place: string): KubeObject | undefined {
  return findRelease(api, place, KUSTOMIZATIONS);
}

export function ownerLabels({ metadata: { name, namespace } }: KubeObject): JsonObject {
  return { [`${KUSTOMIZE_GROUP}/name`]: name, [`${KUSTOMIZE_GROUP}/namespace`]: namespace };
}

/** The `NAMESPACE/NAME` of the Kustomization that applied an object last. */
export function applierOf({ metadata: { labels = {} } }: KubeObject): string | undefined {
  const [namespace, name] = ['namespace', 'name'].map((key) => labels[`${KUSTOMIZE_GROUP}/${key}`]);
  return name && `${namespace}/${name}`;
}

/** Whether an object has a setting such as `prune: disabled`, as a label or as an annotation. */
export function hasSetting(object: KubeObject | undefined, key: string, value: string): boolean {
  return ['labels', 'annotations'].some((map) => {
    const found = at(object?.metadata, map, `${KUSTOMIZE_GROUP}/${key}`);
    return typeof found === 'string' && found.toLowerCase() === value.toLowerCase();
  });
}

/** Flux neither applies nor prunes it. */
export function isLeftAlone(object: KubeObject | undefined): boolean {
  return hasSetting(object, 'reconcile', 'disabled') || hasSetting(object, 'ssa', 'Ignore');
}

/** A hand-written Kustomization is taken to be at rest. It has Flux's finalizer, and holds the objects that have its labels. */
export function withKustomizationsAtRest(seed: KubeObject[]): KubeObject[] {
  return seed.map((object) => {
    const { metadata, status } = object;
    if (!isKustomization(object) || metadata.deletionTimestamp || (metadata.uid && status)) return object;
    const finalizers = [...new Set([...finalizersOf(object), FLUX_FINALIZER])];
    const entries = seed.filter((each) => applierOf(each) === placeOf(object)).map(inventoryEntry);
    return withDefaultValues(withValue(object, 'metadata.finalizers', finalizers), {
      'status.inventory': entries.length > 0 ? { entries } : undefined,
    });
  });
}

/** The fields of an id are joined by `_`, so a colon in the name of a role is written `__`. */
export function inventoryEntry({ apiVersion, kind, metadata }: KubeObject): { id: string; v: string } {
  const { group, version } = splitApiVersion(apiVersion);
  return { id: [metadata.namespace ?? '', metadata.name.replaceAll(':', '__'), group, kind].join('_'), v: version };
}

/** The objects that a Kustomization has applied, each with only its kind and its name. */
export function inventoryOf(kustomization: KubeObject): KubeObject[] {
  return objectsAt(kustomization, 'status.inventory.entries').flatMap((entry) => {
    const [, namespace, name = '', group, kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(textAt(entry, 'id')) ?? [];
    const apiVersion = [group, textAt(entry, 'v')].filter(Boolean).join('/');
    return kind
      ? { apiVersion, kind, metadata: { namespace: namespace || undefined, name: name.replaceAll('__', ':') } }
      : [];
  });
}

export function prunesWhenDeleted(kustomization: KubeObject): boolean {
  const policy = textAt(kustomization, 'spec.deletionPolicy') || 'MirrorPrune';
  return (
    !isSuspended(kustomization) &&
    (policy === 'MirrorPrune' ? valueAt(kustomization, 'spec.prune') === true : policy !== 'Orphan')
  );
}

export function isPrunable(object: KubeObject): boolean {
  return !isLeftAlone(object) && !hasSetting(object, 'prune', 'disabled');
}

/** The objects that the health checks of a Kustomization wait for, each with only its kind and its name. */
export function awaitedBy(kustomization: KubeObject, held = inventoryOf(kustomization)): KubeObject[] {
  const named = objectsAt(kustomization, 'spec.healthChecks').map((check): KubeObject => {
    const own = (key: string) => textAt(check, key);
    const metadata = { name: own('name'), namespace: own('namespace') || undefined };
    return { apiVersion: own('apiVersion') || 'apps/v1', kind: own('kind'), metadata };
  });
  const all = valueAt(kustomization, 'spec.wait') === true ? held : named;
  return all.filter((object) => !isKustomization(object) || placeOf(object) !== placeOf(kustomization));
}
