import { type Api, find } from '../../cluster/api.ts';
import { digest } from '../../values/digest.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { objectsAt, textAt, valueAt } from '../../values/paths.ts';

export const FLUX_GROUP = 'helm.toolkit.fluxcd.io';
export const RELEASES = `helmreleases.${FLUX_GROUP}`;
export const FLUX_FINALIZER = 'finalizers.fluxcd.io';
export const FLUX_MANAGER = 'helm-controller';

/** Which helm release a HelmRelease stands for. */
export interface ReleaseTarget {
  name: string;
  namespace: string;
  storageNamespace: string;
}

export function isHelmRelease({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'HelmRelease' && apiVersion.startsWith(`${FLUX_GROUP}/`);
}

/** `NAMESPACE/NAME` */
export function placeOf({ metadata }: KubeObject): string {
  return `${metadata.namespace}/${metadata.name}`;
}

export function isSuspended(release: KubeObject): boolean {
  return valueAt(release, 'spec.suspend') === true;
}

/** Its objects and its Secrets are in another cluster. */
export function isRemote(release: KubeObject): boolean {
  return valueAt(release, 'spec.kubeConfig') !== undefined;
}

/** The release that its spec asks for. */
export function wantedTarget(release: KubeObject): ReleaseTarget {
  const { name: own, namespace = '' } = release.metadata;
  const target = textAt(release, 'spec.targetNamespace');
  const name = textAt(release, 'spec.releaseName') || (target ? `${target}-${own}` : own);
  return {
    name: name.length <= 53 ? name : `${name.slice(0, 40)}-${digest(name, 12)}`,
    namespace: target || namespace,
    storageNamespace: textAt(release, 'spec.storageNamespace') || namespace,
  };
}

/** The release that its status says was made. */
export function recordedTarget(release: KubeObject): ReleaseTarget | undefined {
  const [latest] = objectsAt(release, 'status.history');
  const storageNamespace = textAt(release, 'status.storageNamespace');
  if (!latest || !storageNamespace) return undefined;
  return { name: textAt(latest, 'name'), namespace: textAt(latest, 'namespace'), storageNamespace };
}

/** The `NAMESPACE/NAME` of each release that must be ready first. */
export function dependenciesOf(release: KubeObject): string[] {
  return objectsAt(release, 'spec.dependsOn').map(
    (each) => `${textAt(each, 'namespace') || release.metadata.namespace}/${textAt(each, 'name')}`,
  );
}

export function readyStatus(release: KubeObject): string {
  return textAt(
    objectsAt(release, 'status.conditions').find(({ type }) => type === 'Ready'),
    'status',
  );
}

/** `place` is `NAMESPACE/NAME`. */
export function findRelease(api: Api, place: string, typeName = RELEASES): KubeObject | undefined {
  const [namespace, name = ''] = place.split('/');
  const type = api.types.resolve(typeName);
  return type && find(api, { type, namespace, name });
}

/** A `sourceRef` or a `chartRef`, with its namespace filled in. */
export interface SourceRef {
  kind: string;
  namespace: string;
  name: string;
}

export function sourceRefAt(holder: JsonObject, field = 'spec.sourceRef'): SourceRef {
  const own = (key: string) => textAt(holder, `${field}.${key}`);
  return { kind: own('kind'), name: own('name'), namespace: own('namespace') || textAt(holder, 'metadata.namespace') };
}

/** As `dependsOn` wants it. */
export function isReadyRelease(release: KubeObject | undefined): boolean {
  return release !== undefined && readyStatus(release) === 'True' && isObserved(release);
}

/** Flux has seen its present spec. */
export function isObserved(release: KubeObject): boolean {
  const { generation } = release.metadata;
  return (valueAt(release, 'status.observedGeneration') ?? generation) === generation;
}
