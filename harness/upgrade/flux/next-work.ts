import type { Cause } from '../../../fakes/controllers/controller.ts';
import { releaseSecrets } from '../../../fakes/controllers/flux/release-secrets.ts';
import {
  isSuspended,
  recordedTarget,
  type ReleaseTarget,
  wantedTarget,
} from '../../../fakes/controllers/flux/helm-release.ts';
import type { Release } from '../../../fakes/helm/engine/release.ts';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { equal, type KubeObject } from '../../../fakes/values/json.ts';
import { valueAt } from '../../../fakes/values/paths.ts';
import { isRenamed, isSameChart } from '../charts/same-chart.ts';
import type { FormerRelease } from './baseline.ts';
import type { Work } from './flux-run.ts';
import type { ReleaseResult } from './release-result.ts';
import { ReleaseWork, settingsOf, type UpgradeCluster } from './release-work.ts';

/** A HelmRelease after the migrations. */
export interface MigratedRelease {
  release: KubeObject;
  /** Undefined for one that is new. */
  former?: FormerRelease;
  /** Why the HelmRelease changed, if it did. */
  because?: Cause;
  /** Flux has already worked on it in this run. */
  isTried: boolean;
}

/** The install or upgrade that brings a release to its new chart, or else why there is none. */
export async function newChartWork(migrated: MigratedRelease, cluster: UpgradeCluster): Promise<Work | ReleaseResult> {
  const { release, former, because, isTried } = migrated;
  const { charts, context } = cluster;
  const work = new ReleaseWork(release, cluster);
  try {
    const chart = await charts.newChart(context.api, release);
    if (!chart) return { release, status: 'unrehearsed', message: charts.whyNoChart(context.api, release) };
    if (isSuspended(release)) return { release, status: 'suspended' };
    const installed = installedTarget(migrated);
    if (isTried) {
      const isNewChart = former?.chart?.digest !== chart.digest;
      return work.deployment(chart, work.values(), { isNewChart, installed, because });
    }
    const last = work.revisions().at(-1);
    requireOldManifest(migrated, last, cluster);
    const isNewChart = !last || !isSameChart(chart, former?.chart, last);
    if (!isNewChart && hasSameInput(migrated, work, last)) return { release, status: 'unchanged' };
    // A new version of the chart causes an upgrade by itself, whatever the migrations changed.
    const isChartBump = isNewChart && last && !isRenamed(chart, last);
    return work.deployment(chart, work.values(), { isNewChart, installed, because: isChartBump ? undefined : because });
  } catch (error) {
    return work.failure(error);
  }
}

/** The upgrade that Flux makes if a release's new values reach it before its new chart does. */
export function oldChartWork(migrated: MigratedRelease, cluster: UpgradeCluster): Work | ReleaseResult {
  const { release, former, because, isTried } = migrated;
  const unchanged = { release, status: 'unchanged' } as const;
  const hasSame = (path: string) => equal(valueAt(former?.release, path), valueAt(release, path));
  // A HelmRelease that asks for another chart or version never gets the old one again.
  if (!former?.chart || isSuspended(release) || !hasSame('spec.chart') || !hasSame('spec.chartRef')) return unchanged;
  const work = new ReleaseWork(release, cluster);
  try {
    const last = work.revisions().at(-1);
    if (!last || !isSameChart(former.chart, former.chart, last)) return unchanged;
    if (!isTried && hasSameInput(migrated, work, last)) return unchanged;
    const installed = installedTarget(migrated);
    return work.deployment(former.chart, work.values(), { isNewChart: false, installed, because });
  } catch (error) {
    return work.failure(error);
  }
}

/** Whether Flux has already deployed these values and settings, or tried to. */
function hasSameInput({ release, former }: MigratedRelease, work: ReleaseWork, last: Release): boolean {
  if (former === undefined) return false;
  const isSameFailure =
    former.failingOn !== undefined &&
    equal(former.release.spec, release.spec) &&
    equal(former.failingOn, work.valuesOrError());
  if (isSameFailure) return true;
  const isFinished = !last.info.status.startsWith('pending-') && last.info.status !== 'uninstalled';
  return (
    isFinished && equal(last.config ?? {}, work.values()) && equal(settingsOf(former.release), settingsOf(release))
  );
}

/** Without the old manifest nobody can say what an upgrade deletes. */
function requireOldManifest(
  { release, former }: MigratedRelease,
  last: Release | undefined,
  { context, knownTypes, implied }: UpgradeCluster,
): void {
  const failure = former?.installFailure;
  if (failure?.status === 'inconclusive') throw new NotModelled(failure.message);
  if (failure?.status === 'failed')
    throw new NotModelled(`its old chart cannot be installed on this state: ${failure.message}`);
  if (last) return;
  if (releaseSecrets(context.api, wantedTarget(release)).length > 0)
    throw new NotModelled('its Secret cannot be read: take the snapshot with --upgrade');
  const isKnownToBeAbsent = implied.isSnapshot && knownTypes.knows({ type: 'secrets' });
  if (former && !former.isInstalled && !failure && !isKnownToBeAbsent)
    throw new NotModelled(
      'neither its Secret nor its old chart is here: give --base or --old-charts, or use snapshot --upgrade',
    );
}

/**
 * The helm release that Flux remembers having made. A hand-written HelmRelease has no history in its status, so its
 * former spec stands in. One that a migration made anew remembers nothing.
 */
function installedTarget({ release, former }: MigratedRelease): ReleaseTarget | undefined {
  const old = former?.release;
  const isHandWritten = old && old.metadata.uid === release.metadata.uid && !recordedTarget(old);
  return recordedTarget(release) ?? (isHandWritten ? wantedTarget(old) : undefined);
}
