import {
  findRelease,
  isReadyRelease,
  isRemote,
  isSuspended,
  placeOf,
  wantedTarget,
} from '../../../fakes/controllers/flux/helm-release.ts';
import { releaseSecrets } from '../../../fakes/controllers/flux/release-secrets.ts';
import type { Release } from '../../../fakes/helm/engine/release.ts';
import { NotModelled } from '../../../fakes/values/errors.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { chartSourceOf } from '../../charts/choose.ts';
import { MissingChart } from '../../charts/pin.ts';
import { GIVE_CHART } from '../../charts/pull.ts';
import { isOtherChart, isSameChart } from '../../charts/same-chart.ts';
import { CannotTry, type Outcome, untried } from '../outcome.ts';
import type { Baseline } from './baseline.ts';
import { inputOf } from './release-input.ts';
import { ancestorsOf, waitsFor } from './release-order.ts';
import { type FormerRelease, ReleaseWork, type UpgradeCluster, type Work, type Worked } from './release-work.ts';
import { staleChartOf } from './stale-chart.ts';

const USE_SNAPSHOT = 'take the snapshot with --upgrade';

/** A HelmRelease at some time after the old charts were installed. */
export interface MigratedRelease {
  release: KubeObject;
  /** Undefined for one that is new. */
  former?: FormerRelease;
}

/** The install or upgrade that brings a release to its new chart, or else why there is none. */
export async function newChartWork(migrated: MigratedRelease, cluster: UpgradeCluster): Promise<Work | Worked> {
  const { release, former } = migrated;
  const { charts, context, concessions } = cluster;
  const work = new ReleaseWork(release, cluster, former);
  let isUntouched = false;
  let staleDoubt: CannotTry | undefined;
  const judged = (outcome: Worked): Worked => {
    // What goes well on the old files proves nothing of the new ones.
    if (staleDoubt && !('message' in outcome)) return untried(release, staleDoubt);
    // A release is upgraded if its Secret cannot show that it has the chart already. A doubt about that upgrade is idle.
    return isUntouched && outcome.status === 'untried' ? { release, status: 'unchanged' } : outcome;
  };
  try {
    const newChart = await charts.newChart(context.api, release);
    if (!charts.isSelected(release)) return { release, status: 'unselected' };
    if (!newChart) return withoutChart(migrated, cluster);
    const last = isRemote(release) ? undefined : work.revisions().at(-1);
    const stale = last && staleChartOf(context.api, migrated, newChart, last);
    staleDoubt = stale?.doubt;
    if (staleDoubt && !stale?.chart) return untried(release, staleDoubt);
    const chart = stale?.chart ?? newChart;
    const isChartOf = (revision: Release) => isSameChart(chart, former?.chart, revision);
    const hasChart = last ? isChartOf(last) : former?.chart?.digest === chart.digest;
    if (hasChart && isAtRest(migrated, cluster, work, last)) return judged(work.settled(chart));
    isUntouched =
      !staleDoubt &&
      last !== undefined &&
      former?.chart?.digest === chart.digest &&
      isAsItWas(migrated, cluster) &&
      !former.installFailure &&
      !isOtherChart(chart, last);
    if (isRemote(release)) throw new NotModelled('it is in another cluster');
    if (isSuspended(release) && !concessions.allows('resume')) throw new NotModelled('it is suspended');
    const unpublished = hasChart ? undefined : awaitsPublisher(release, cluster);
    if (unpublished) return unpublished;
    const deployment = work.deployment(chart, { isChartOf }, whyOldManifestIsUnknown(migrated, last, cluster));
    return { ...deployment, outcomeOf: (result) => judged(deployment.outcomeOf(result)) };
  } catch (error) {
    if (error instanceof MissingChart) return { ...withMissingChart(migrated, cluster, error), isRetried: true };
    return { ...judged(work.failure(error)), isRetried: true };
  }
}

/** The work that a release needs while only the old charts are on offer. */
export async function oldChartWork(
  migrated: MigratedRelease,
  cluster: UpgradeCluster,
  baseline: Baseline,
): Promise<Work | Worked> {
  const { release, former } = migrated;
  const unchanged = { release, status: 'unchanged' } as const;
  if (isSuspended(release) || isRemote(release) || !baseline.hadSourceOf(release)) return unchanged;
  if (former && (isAsItWas(migrated, cluster) ? former.chartError : !former.isInstalled)) return unchanged;
  const work = new ReleaseWork(release, cluster, former);
  try {
    const chart = await cluster.charts.oldChart(cluster.context.api, release);
    if (chart === undefined) return unchanged;
    const isChartOf = (revision: Release) => isSameChart(chart, chart, revision);
    const last = work.revisions().at(-1);
    // The cluster may run another version than the old one.
    if ((last && !isChartOf(last)) || isAtRest(migrated, cluster, work, last)) return unchanged;
    return work.deployment(chart, { isChartOf });
  } catch (error) {
    return error instanceof MissingChart ? unchanged : { ...work.failure(error), isRetried: true };
  }
}

/** The outcome of a release that has work to do, and whose dependency is not ready. */
export function blockedBy(
  dependency: string,
  release: KubeObject,
  { context: { api } }: UpgradeCluster,
  outcomeOf: (release: KubeObject) => Outcome | undefined,
): Outcome {
  const found = findRelease(api, dependency);
  const isAsBefore = found && ['unchanged', 'chartless', 'unselected'].includes(outcomeOf(found)?.status ?? '');
  const why = !found
    ? 'does not exist'
    : waitsFor(dependency, placeOf(release), (place) => findRelease(api, place))
      ? 'waits for it in turn'
      : isAsBefore
        ? 'is not ready, and which the upgrade does not change'
        : isReadyRelease(found)
          ? 'does not meet its readyExpr'
          : 'fails';
  return { release, status: 'failed', message: `it depends on ${dependency}, which ${why}`, isKnockOn: true };
}

/** The outcome of a release whose new chart has not arrived, since the release that brings it is not ready. */
function awaitsPublisher(release: KubeObject, { plan, context: { api } }: UpgradeCluster): Worked | undefined {
  const publisher = plan.publisher && findRelease(api, plan.publisher);
  if (!publisher || isReadyRelease(publisher) || ancestorsOf(release, api).includes(publisher)) return undefined;
  if (waitsFor(placeOf(publisher), placeOf(release), (place) => findRelease(api, place))) return undefined;
  const message = `its new chart comes with the upgrade of ${plan.publisher}, which fails`;
  return { release, status: 'failed', message, isKnockOn: true, isRetried: true };
}

/** An untouched release needs no chart. */
function withoutChart({ release, former }: MigratedRelease, cluster: UpgradeCluster): Outcome {
  const { api } = cluster.context;
  const { reference } = chartSourceOf(api, release);
  if (former?.chart && reference === chartSourceOf(api, former.release).reference) {
    const message = `its chart ${former.chart.name} is among the old charts, but not among the new ones`;
    return { release, status: 'failed', message };
  }
  if (isAsItWas({ release, former }, cluster)) return { release, status: 'chartless', chart: reference };
  throw new CannotTry(
    `it ${former ? 'changes' : 'is new'}, and no chart here is named ${reference || 'as its own'}`,
    'give its chart with --new-charts, name it under `charts.use`, or leave the release out with --selector',
  );
}

/** What was missing before is no failure of this upgrade: Flux may have kept it, or the real cluster may have its source. */
function withMissingChart(
  { release, former }: MigratedRelease,
  cluster: UpgradeCluster,
  missing: MissingChart,
): Outcome {
  const wasMissing = former?.missingChart?.identity === missing.identity;
  if (wasMissing && isAsItWas({ release, former }, cluster))
    return {
      release,
      status: 'chartless',
      chart: chartSourceOf(cluster.context.api, release).reference,
      why: missing.message,
    };
  if (!missing.mend && !wasMissing)
    return { release, status: 'failed', message: `Flux gets no chart: ${missing.message}` };
  return untried(release, doubtAbout('chart', missing));
}

function doubtAbout(chart: string, { message, mend = GIVE_CHART }: MissingChart): CannotTry {
  return new CannotTry(`its ${chart} is missing: ${message}`, mend);
}

function isAsItWas({ release, former }: MigratedRelease, cluster: UpgradeCluster): boolean {
  return former?.input === inputOf(release, cluster);
}

/** Whether a release that has its chart needs nothing more. `last` is its last revision. */
function isAtRest(migrated: MigratedRelease, cluster: UpgradeCluster, work: ReleaseWork, last?: Release): boolean {
  const { release, former } = migrated;
  const isUntouched = former?.release.metadata.uid === release.metadata.uid && isAsItWas(migrated, cluster);
  // The HelmReleases that its chart holds may well be touched, and the state need not have them.
  if (former?.installFailure && isUntouched) return !former.chart?.loaded.mentions('HelmRelease');
  if (last === undefined) return isUntouched && isRemote(release);
  // What has failed on this input before is no harm of this upgrade.
  if (isUntouched && former?.failure) return true;
  try {
    return !former?.installFailure && work.isInSync(() => true);
  } catch (error) {
    // The state lacks some of what its values are made of.
    if (error instanceof NotModelled && isUntouched && last.info.status === 'deployed') return true;
    throw error;
  }
}

/** Without the old manifest nobody can say what an upgrade deletes. */
function whyOldManifestIsUnknown(
  { release, former }: MigratedRelease,
  last: Release | undefined,
  { context, knownTypes, plan }: UpgradeCluster,
): CannotTry | undefined {
  const failure = former?.installFailure;
  const wasNeverInstalled = knownTypes.showsEveryInstall;
  if (failure?.status === 'untried') return new CannotTry(failure.message, failure.mend);
  if (failure && !(wasNeverInstalled && failure.status === 'unrendered'))
    return new CannotTry(
      `its old chart cannot be installed on this state: ${failure.message}`,
      plan.manifests
        ? 'if it was failing at the base, give the last revision at which it worked with --base, or accept the doubt'
        : `give the state the values and objects that the release really has, or ${USE_SNAPSHOT}`,
    );
  if (last) return undefined;
  if (former?.missingChart && !wasNeverInstalled) return doubtAbout('old chart', former.missingChart);
  if (releaseSecrets(context.api, wantedTarget(release)).length > 0)
    return new CannotTry('its Secret cannot be read', USE_SNAPSHOT);
  if (former && !former.isInstalled && !wasNeverInstalled)
    return new CannotTry(
      'neither its Secret nor its old chart is here',
      `give --base or --old-charts, or ${USE_SNAPSHOT}`,
    );
  return undefined;
}
