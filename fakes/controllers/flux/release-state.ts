import { goJson } from '../../go/json.ts';
import type { Release } from '../../helm/engine/release.ts';
import { digest } from '../../values/digest.ts';
import { at, entries, equal, type JsonObject, type KubeObject } from '../../values/json.ts';
import { objectsAt } from '../../values/paths.ts';
import type { Offer } from './sources.ts';
import { observedSettings, REQUESTED_AT } from './status.ts';

/** How a release in helm's storage stands to its HelmRelease. */
export type ReleaseState =
  | 'absent'
  /** Someone else has made its last revision, or the HelmRelease was made anew. Flux upgrades it, whatever it holds. */
  | 'unmanaged'
  /** `forceAt` asks for an upgrade. */
  | 'forced'
  | 'failed'
  | 'out-of-sync'
  | 'in-sync';

/** `last` is the release's last revision. */
export function releaseStateOf(
  release: KubeObject,
  last: Release | undefined,
  offer: Pick<Offer, 'values' | 'isChartOf'>,
): ReleaseState {
  if (last === undefined || last.info.status === 'uninstalled') return 'absent';
  const recorded = objectsAt(release, 'status.history')[0]?.version ?? at(release.status, 'lastReleaseRevision');
  if (recorded !== last.version || last.info.status.startsWith('pending-')) return 'unmanaged';
  const { lastHandledForceAt: forceAt, ...digests } = observedSettings(release);
  const isAsked = forceAt !== null && forceAt === at(release.metadata, 'annotations', REQUESTED_AT);
  if (isAsked && forceAt !== at(release.status, 'lastHandledForceAt')) return 'forced';
  if (last.info.status !== 'deployed') return 'failed';
  const isSame = offer.isChartOf(last) && equal(last.config ?? {}, offer.values) && hasStatus(release, digests);
  return isSame ? 'in-sync' : 'out-of-sync';
}

/** The fields of the status that say what Flux is trying. Anything new, or `resetAt`, starts the count of failures anew. */
export function attemptStatus(release: KubeObject, { chart, values }: Offer): JsonObject {
  const attempt = {
    lastAttemptedGeneration: release.metadata.generation ?? 1,
    lastAttemptedRevision: chart.version,
    lastAttemptedRevisionDigest: `sha256:${chart.digest}`,
    lastAttemptedConfigDigest: `sha256:${digest(goJson(values), 64)}`,
    lastHandledResetAt: at(release.metadata, 'annotations', 'reconcile.fluxcd.io/resetAt') ?? null,
  };
  return hasStatus(release, attempt) ? {} : { ...attempt, installFailures: null, upgradeFailures: null };
}

function hasStatus({ status }: KubeObject, fields: JsonObject): boolean {
  return entries(fields).every(([key, value]) => (at(status, key) ?? null) === value);
}
