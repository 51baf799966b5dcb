import { mergePatch } from '../../cluster/patch/merge.ts';
import { timestamp } from '../../cluster/schema/scalars.ts';
import { goJson } from '../../go/json.ts';
import { lastDeployed, type Release } from '../../helm/engine/release.ts';
import { digest } from '../../values/digest.ts';
import { at, type JsonObject, type KubeObject } from '../../values/json.ts';
import { conditionOf } from '../../values/object-status.ts';
import { textAt, textsAt, valueAt, withDefaultValues, withValue } from '../../values/paths.ts';
import { type ControllerContext, reread } from '../controller.ts';
import { FLUX_FINALIZER, FLUX_MANAGER, isHelmRelease, isSuspended, wantedTarget } from './helm-release.ts';

export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';
export const FORCE_AT = 'reconcile.fluxcd.io/forceAt';

/** What the condition Ready says. */
export interface Readiness {
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
}

export const ASSUMED_READY: Readiness = {
  status: 'True',
  reason: 'UpgradeSucceeded',
  message: 'Helm upgrade succeeded',
};

/** The status at the end of a reconciliation. The condition Released keeps the result of the last install or upgrade. */
export function statusAfter(release: KubeObject, ready: Readiness, now: number, isStalled = false): JsonObject {
  const observedGeneration = release.metadata.generation ?? 1;
  const condition = (type: string, own: Readiness) => ({
    type,
    ...own,
    observedGeneration,
    lastTransitionTime: timestamp(now),
  });
  const released = /^(Install|Upgrade)/.test(ready.reason)
    ? condition('Released', ready)
    : conditionOf(release, 'Released');
  const stalled = isStalled && condition('Stalled', { ...ready, status: 'True', reason: 'RetriesExceeded' });
  return {
    observedGeneration,
    conditions: [condition('Ready', ready), ...(released ? [released] : []), ...(stalled ? [stalled] : [])],
    lastHandledReconcileAt: at(release.metadata, 'annotations', REQUESTED_AT),
  };
}

export function readinessIn(release: KubeObject, type: 'Ready' | 'Released'): Readiness | undefined {
  const found = conditionOf(release, type);
  const [status, reason, message] = ['status', 'reason', 'message'].map((key) => textAt(found, key));
  return found && ({ status, reason, message } as Readiness);
}

/** The readiness of a release that needs no action. */
export function releasedOrAssumed(release: KubeObject): Readiness {
  const released = readinessIn(release, 'Released');
  return released?.status === 'True' ? released : ASSUMED_READY;
}

/** Flux remembers a release's last revision, and the last deployed one to roll back to. */
export function historyStatus(release: KubeObject, revisions: Release[], now: number): JsonObject {
  const known = new Set([revisions.at(-1), lastDeployed(revisions)]);
  const history = [...known]
    .filter((revision) => revision !== undefined)
    .map(({ name, namespace, version, info, chart, manifest = '' }) => {
      // The CRD requires the digests.
      const [sum, time] = [`sha256:${digest(manifest, 64)}`, timestamp(now)];
      const source = { chartName: chart?.metadata?.name ?? '', chartVersion: chart?.metadata?.version ?? '' };
      const rest = { digest: sum, configDigest: sum, firstDeployed: time, lastDeployed: time };
      return { name, namespace, version, status: info.status, ...source, ...rest };
    });
  // Before Flux 2.2, its CRD had only this in place of a history.
  return { history, lastReleaseRevision: release.apiVersion.endsWith('/v2beta1') ? history[0]?.version : undefined };
}

/** The fields of the status by which Flux sees that a release with the same chart and values needs an upgrade. */
export function observedSettings(release: KubeObject): JsonObject {
  const digestAt = (path: string) => {
    const value = valueAt(release, path);
    return value === undefined ? null : `sha256:${digest(goJson(value), 64)}`;
  };
  return {
    observedPostRenderersDigest: digestAt('spec.postRenderers'),
    observedCommonMetadataDigest: digestAt('spec.commonMetadata'),
    lastHandledForceAt: at(release.metadata, 'annotations', FORCE_AT) ?? null,
  };
}

/** A null removes a field. Returns the release with that status, and with the spec that it was read with. */
export function writeStatus(context: ControllerContext, release: KubeObject, changes: JsonObject): KubeObject {
  const [address, current] = [context.addressOf(release), reread(context, release)];
  const subresource = address?.type.subresources.includes('status') ? 'status' : undefined;
  const status = mergePatch((current ?? release).status, changes);
  const options = { subresource, fieldManager: FLUX_MANAGER, isOwnStatus: true };
  if (address && current) context.api.update(address, { ...current, status }, options);
  return { ...release, status };
}

/** Its status shows that Flux has never got as far as to call helm. */
export function wasNeverTried(release: KubeObject): boolean {
  const ready = readinessIn(release, 'Ready');
  const isBlocked = ready?.status === 'False' && !/^(Install|Upgrade|Rollback|Uninstall|Test)/.test(ready.reason);
  return isBlocked && textAt(release, 'status.storageNamespace') === '';
}

/** A hand-written HelmRelease is taken to be at rest: Flux has put its finalizer on it, and has installed it. */
export function withReleasesAtRest(seed: KubeObject[], now: number): KubeObject[] {
  return seed.map((object) => {
    const { metadata, status } = object;
    if (!isHelmRelease(object) || metadata.deletionTimestamp || (metadata.uid && status)) return object;
    const finalizers = [...new Set([...textsAt(metadata, 'finalizers'), FLUX_FINALIZER])];
    return withDefaultValues(withValue(object, 'metadata.finalizers', finalizers), {
      status: isSuspended(object) ? undefined : statusAfter(object, ASSUMED_READY, now),
      'status.storageNamespace': wasNeverTried(object) ? wantedTarget(object).storageNamespace : undefined,
    });
  });
}
