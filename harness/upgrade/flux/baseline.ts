import { type ControllerContext, nameOf } from '../../../fakes/controllers/controller.ts';
import { storedRevisions } from '../../../fakes/controllers/flux/helm-context.ts';
import {
  FLUX_FINALIZER,
  isHelmRelease,
  isRemote,
  placeOf,
  readyStatus,
  recordedTarget,
  wantedTarget,
} from '../../../fakes/controllers/flux/helm-release.ts';
import { releaseSecrets } from '../../../fakes/controllers/flux/release-secrets.ts';
import type { Offer } from '../../../fakes/controllers/flux/sources.ts';
import {
  ASSUMED_READY,
  historyStatus,
  observedSettings,
  readinessIn,
  statusAfter,
  wasNeverTried,
  writeStatus,
} from '../../../fakes/controllers/flux/status.ts';
import { valuesSourcesOf } from '../../../fakes/controllers/flux/values.ts';
import { goJson } from '../../../fakes/go/json.ts';
import type { Release } from '../../../fakes/helm/engine/release.ts';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { distinct, groupBy } from '../../../fakes/values/groups.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { hasFinalizer } from '../../../fakes/values/object-metadata.ts';
import { numberAt, objectsAt, valueAt } from '../../../fakes/values/paths.ts';
import { clip, firstLines } from '../../../fakes/values/text.ts';
import type { ClusterRecord } from '../../attempt/record.ts';
import { MissingChart } from '../../charts/pin.ts';
import { cached } from '../../system/cached.ts';
import { remarkText } from '../../timeline/wording.ts';
import { CannotTry, type Outcome, untried } from '../outcome.ts';
import { inputOf } from './release-input.ts';
import { liveReleases } from './release-order.ts';
import { type FormerRelease, ReleaseWork, type UpgradeCluster, type Work, type Worked } from './release-work.ts';

/** Installs the old charts, and remembers each release as it was then. */
export class Baseline {
  /** By `NAMESPACE/NAME`. */
  readonly releases = new Map<string, FormerRelease>();

  /** By `NAMESPACE/NAME`: each as it was first seen, and whether the state has its Secret. */
  readonly #firsts = new Map<string, { first: KubeObject; hasSecret: boolean }>();
  /** Of the releases that have an old chart: what names that chart, and the objects that their values come from. */
  readonly #sources = new Set<string>();
  readonly #valuesSources = new Set<string>();

  /** The install of a release's old chart. It needs none if the state has its Secret. */
  async workFor(release: KubeObject, cluster: UpgradeCluster, through: Offer['through']): Promise<Work | Worked> {
    const { api } = cluster.context;
    const work = new ReleaseWork(release, cluster);
    const { first, hasSecret } = cached(this.#firsts, placeOf(release), () => {
      return { first: release, hasSecret: releaseSecrets(api, wantedTarget(release)).length > 0 };
    });
    const failure = readyStatus(first) === 'False' ? readinessIn(first, 'Ready') : undefined;
    const former: FormerRelease = { release, input: inputOf(release, cluster), isInstalled: hasSecret, failure };
    this.releases.set(placeOf(release), former);
    cluster.charts.note(api, release);
    try {
      const chart = (former.chart = await cluster.charts.oldChart(api, release));
      if (hasSecret || isRemote(release) || chart === undefined) return { release, status: 'unchanged' };
      const isChartOf = (revision: Release) => revision.chart?.digest === chart.digest;
      return work.isInSync(isChartOf)
        ? work.settled()
        : work.deployment(chart, { isChartOf, through, isOldInstall: true });
    } catch (error) {
      if (error instanceof MissingChart) {
        former.missingChart = error;
        // Its source may be still to come.
        return { release, status: 'unchanged', isRetried: true };
      }
      if (!hasSecret || !(error instanceof NotModelled)) return { ...work.failure(error), isRetried: true };
      former.chartError = error;
      return { release, status: 'unchanged' };
    } finally {
      if (former.chart ?? former.chartError) {
        this.#sources.add(sourceOf(release));
        for (const name of valuesSourcesOf(release)) this.#valuesSources.add(name);
      }
    }
  }

  /** Whether some release asked for the same chart then. Any other may ask for a version that the old charts lack. */
  hadSourceOf(release: KubeObject): boolean {
    return this.#sources.has(sourceOf(release));
  }

  gaveValues(object: KubeObject): boolean {
    return this.#valuesSources.has(nameOf(object));
  }

  /** Notes how the installs ended, and leaves each release as ready as the state has it, with Flux's record of it. */
  finish(outcomes: Iterable<Outcome>, context: ControllerContext): void {
    for (const outcome of outcomes) {
      const former = this.releases.get(placeOf(outcome.release))!;
      if ('current' in outcome) former.isInstalled = true;
      else if (outcome.status === 'failed' && this.#hadFailedInstall(outcome.release)) former.isInstalled = true;
      else if ('message' in outcome && !former.isInstalled) former.installFailure = outcome;
    }
    for (const release of liveReleases(context.api)) {
      const [former, given] = [this.releases.get(placeOf(release)), this.#firsts.get(placeOf(release))];
      if (!former || !given) continue;
      const target = recordedTarget(release) ?? wantedTarget(release);
      // Without a chart its install was taken to succeed, so only the state can say that it never began.
      const isUninstalled = wasNeverTried(given.first) && !recordedTarget(release);
      const secrets = isRemote(release) || isUninstalled ? [] : releaseSecrets(context.api, target);
      former.secret = secrets.findLast(({ metadata }) => metadata.labels?.status === 'deployed');
      const newest = Math.max(...secrets.map(({ metadata }) => Number(metadata.labels?.version)));
      const isRecorded =
        secrets.length === 0 || numberAt(objectsAt(release, 'status.history')[0], 'version') === newest;
      const history = () => historyStatus(release, storedRevisions(context, release, target), context.now());
      const readiness = former.installFailure || !readyStatus(release) ? ASSUMED_READY : undefined;
      writeStatus(context, release, {
        ...observedSettings(release),
        ...(!isRecorded && { ...history(), storageNamespace: target.storageNamespace }),
        ...(readiness && statusAfter(release, readiness, context.now())),
        ...(former.failure && { conditions: valueAt(given.first, 'status.conditions') }),
      });
    }
  }

  /** The state says that the real install has failed too. */
  #hadFailedInstall(release: KubeObject): boolean {
    return readinessIn(this.#firsts.get(placeOf(release))!.first, 'Ready')?.reason === 'InstallFailed';
  }

  /** A line for each reason why an old chart could not be installed. */
  installFailures(): string[] {
    const failures = [...this.releases.values()].flatMap(({ installFailure }) => installFailure ?? []);
    const lines = groupBy(failures, ({ message }) => message).map((alike) => {
      const names = firstLines(
        alike.map(({ release }) => placeOf(release)),
        3,
      ).join(', ');
      return `the old chart of ${names} cannot be installed on this state: ${clip(alike[0].message, 1000)}`;
    });
    return firstLines(lines, 10);
  }

  /** Adds an outcome for each release that some attempts deleted, so that none is left without one. */
  withDeleted(outcomes: Outcome[], attempts: ClusterRecord[]): Outcome[] {
    const key = ({ metadata }: KubeObject) => `${metadata.uid} ${metadata.namespace}/${metadata.name}`;
    const known = new Set(outcomes.map(({ release }) => key(release)));
    const left = new Map(
      attempts
        .at(-1)!
        .whole.after.filter(isHelmRelease)
        .map((each) => [key(each), each]),
    );
    const seen = [...attempts.flatMap(({ whole }) => whole.before.filter(isHelmRelease)), ...left.values()];
    const failures = attempts.flatMap(({ remarks }) => remarks.filter((each) => each.kind === 'uninstall-fails'));

    const others = distinct(seen, key).filter((release) => !known.has(key(release)));
    return [
      ...outcomes,
      ...others.map((release): Outcome => {
        const held = left.get(key(release));
        const isGone = !held || (held.metadata.deletionTimestamp && !hasFinalizer(held, FLUX_FINALIZER));
        if (isGone) return { release, status: 'uninstalled' };
        const failure = failures.find((each) => each.release && key(each.release) === key(release));
        if (failure) return { release, status: 'failed', message: remarkText(failure) };
        return untried(
          release,
          new CannotTry('Flux never finishes with it', 'take it out of `stalled` and `reactions`'),
        );
      }),
    ];
  }
}

function sourceOf(release: KubeObject): string {
  return goJson(['chart', 'chartRef'].map((key) => valueAt(release, `spec.${key}`) ?? null));
}
