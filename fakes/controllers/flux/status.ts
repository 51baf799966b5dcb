import { find } from '../../cluster/api.ts';
import { mergePatch } from '../../cluster/patch/merge.ts';
import { timestamp } from '../../cluster/schema/scalars.ts';
import type { Release } from '../../helm/engine/release.ts';
import { digest } from '../../values/digest.ts';
import { at, type JsonObject, type KubeObject } from '../../values/json.ts';
import { textsAt, withDefaultValues, withValue } from '../../values/paths.ts';
import type { ControllerContext } from '../controller.ts';
import { FLUX_FINALIZER, FLUX_MANAGER, isHelmRelease, isSuspended } from './helm-release.ts';

export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';

/** How a reconciliation ended. */
export interface Readiness {
  isReady: boolean;
  reason: string;
  message: string;
}

export const ASSUMED_READY = { isReady: true, reason: 'UpgradeSucceeded', message: 'Helm upgrade succeeded' };

export function statusAfter(release: KubeObject, { isReady, reason, message }: Readiness, now: number): JsonObject {
  const observedGeneration = release.metadata.generation ?? 1;
  const shared = { status: isReady ? 'True' : 'False', reason, message, observedGeneration };
  const types = reason === 'DependencyNotReady' ? ['Ready'] : ['Ready', 'Released'];
  return {
    observedGeneration,
    conditions: types.map((type) => ({ type, ...shared, lastTransitionTime: timestamp(now) })),
    lastHandledReconcileAt: at(release.metadata, 'annotations', REQUESTED_AT),
  };
}

/** What Flux records of a revision. The CRD requires the digests. */
export function statusHistory(
  { name, namespace, version, info, chart, manifest = '' }: Release,
  now: number,
): JsonObject[] {
  const [sum, time] = [`sha256:${digest(manifest, 64)}`, timestamp(now)];
  const source = { chartName: chart?.metadata?.name ?? '', chartVersion: chart?.metadata?.version ?? '' };
  const rest = { digest: sum, configDigest: sum, firstDeployed: time, lastDeployed: time };
  return [{ name, namespace, version, status: info.status, ...source, ...rest }];
}

export function writeStatus(context: ControllerContext, release: KubeObject, status: JsonObject): void {
  const address = context.addressOf(release);
  const subresource = address?.type.subresources.includes('status') ? 'status' : undefined;
  const current = address && find(context.api, address);
  const options = { subresource, fieldManager: FLUX_MANAGER, isOwnStatus: true };
  if (current) context.api.update(address, { ...current, status: mergePatch(current.status, status) }, options);
}

/** A hand-written HelmRelease is taken to be at rest: Flux has put its finalizer on it, and it is ready. */
export function withReleasesAtRest(seed: KubeObject[], now: number): KubeObject[] {
  return seed.map((object) => {
    const { metadata, status } = object;
    if (!isHelmRelease(object) || metadata.deletionTimestamp || (metadata.uid && status)) return object;
    const finalizers = [...new Set([...textsAt(metadata, 'finalizers'), FLUX_FINALIZER])];
    const ready = isSuspended(object) ? undefined : statusAfter(object, ASSUMED_READY, now);
    return withDefaultValues(withValue(object, 'metadata.finalizers', finalizers), { status: ready });
  });
}
