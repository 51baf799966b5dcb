import type { Cause } from '../../fakes/controllers/controller.ts';
import { releaseSecrets } from '../../fakes/controllers/flux/helm-context.ts';
import {
  isRemote,
  isSuspended,
  placeOf,
  readyStatus,
  recordedTarget,
  type ReleaseTarget,
  wantedTarget,
} from '../../fakes/controllers/flux/helm-release.ts';
import type { Release } from '../../fakes/helm/engine/release.ts';
import { NotModelled } from '../../fakes/values/errors.ts';
import { equal, type Json, type KubeObject } from '../../fakes/values/json.ts';
import { objectsAt, textAt, withValue } from '../../fakes/values/paths.ts';
import { chartNamed, chartSourceOf, usedChart } from './charts/choose.ts';
import type { Chart } from './charts/load.ts';
import type { Work } from './flux-run.ts';
import type { UpgradePlan } from './plan.ts';
import type { ReleaseResult } from './release-result.ts';
import { ReleaseWork, settingsOf, type Workplace } from './release-work.ts';

/** A release before the migrations. */
interface Former {
  release: KubeObject;
  /** Undefined if the old charts lack it. */
  chart?: Chart;
  /** The state had its Secret, or the old chart has now made one. */
  isInstalled: boolean;
  failingOn?: Json;
  /** Why the old chart could not be installed. */
  trouble?: ReleaseResult;
}

/** Decides what each release needs: the old chart before the migrations, and the new one after them. */
export class Needs {
  /** Some release has no chart here, so what its chart holds is unknown. */
  lacksCharts = false;
  readonly #plan: UpgradePlan;
  readonly #formers = new Map<string, Former>();
  /** The chart that each `chart` or `chartRef` was seen to give. */
  readonly #seenNames = new Map<string, string>();

  constructor(plan: UpgradePlan) {
    this.#plan = plan;
  }

  former(place: string): KubeObject | undefined {
    return this.#formers.get(place)?.release;
  }

  get hadReleases(): boolean {
    return this.#formers.size > 0;
  }

  /** Why a release's old chart could not be installed. */
  troubleOf(release: KubeObject): ReleaseResult | undefined {
    return this.#formers.get(placeOf(release))?.trouble;
  }

  async beforehand(release: KubeObject, place: Workplace, isTried: boolean): Promise<Work | ReleaseResult> {
    // A remediation would delete the objects of the state that a failed install had adopted.
    const work = new ReleaseWork(withValue(release, 'spec.install.remediation', undefined), place);
    const isInstalled = !isTried && releaseSecrets(place.context.api, wantedTarget(release)).length > 0;
    const former: Former = { release, isInstalled, failingOn: valuesIfFailing(release, work) };
    this.#formers.set(placeOf(release), former);
    const seenName = textAt(objectsAt(release, 'status.history')[0], 'chartName');
    if (seenName) this.#seenNames.set(chartSourceOf(place.context.api, release).reference, seenName);
    try {
      const chart = (former.chart = await this.#chartOf(release, place, 'old'));
      if (isInstalled || chart === undefined) return { release, status: 'unchanged' };
      return work.toward(chart, work.values(), { isNewChart: true });
    } catch (error) {
      return isInstalled && error instanceof NotModelled ? { release, status: 'unchanged' } : work.failure(error);
    }
  }

  /** Takes note of how the old charts' installs went. */
  remember(results: ReleaseResult[]): void {
    for (const result of results) {
      const former = this.#formers.get(placeOf(result.release))!;
      if (result.current) former.isInstalled = true;
      else if (result.status !== 'unchanged' && !former.isInstalled) former.trouble = result;
    }
  }

  async afterwards(
    release: KubeObject,
    place: Workplace,
    isTried: boolean,
    because?: Cause,
  ): Promise<Work | ReleaseResult> {
    const former = this.#formers.get(placeOf(release));
    const work = new ReleaseWork(release, place);
    try {
      const chart = await this.#chartOf(release, place, 'new');
      this.lacksCharts ||= chart === undefined;
      if (chart === undefined) return { release, status: 'unrehearsed', message: this.#whyNoChart(release, place) };
      if (isSuspended(release)) return { release, status: 'suspended' };
      const installed = recordedTarget(release) ?? assumedTarget(release, former?.release);
      const isOtherChart = former?.chart?.digest !== chart.digest;
      if (isTried) return work.toward(chart, work.values(), { isNewChart: isOtherChart, installed, because });
      const last = work.revisions().at(-1);
      checkSeen(release, former, last, place);
      const isNewChart = !last || !isSameChart(chart, former?.chart, last);
      const isSameSpec = former !== undefined && equal(former.release.spec, release.spec);
      // Flux has already tried a failing release on what it has now.
      const isSameInput =
        isSameSpec && former.failingOn !== undefined && equal(former.failingOn, valuesIfFailing(former.release, work));
      if (!isNewChart && isSameInput) return { release, status: 'unchanged' };
      const values = work.values();
      const isSettled = !isNewChart && !last.info.status.startsWith('pending-') && last.info.status !== 'uninstalled';
      if (
        isSettled &&
        former &&
        equal(last.config ?? {}, values) &&
        equal(settingsOf(former.release), settingsOf(release))
      )
        return { release, status: 'unchanged' };
      return work.toward(chart, values, {
        isNewChart,
        installed,
        because: isNewChart && last && !isRenamed(chart, last) ? undefined : because,
      });
    } catch (error) {
      return work.failure(error);
    }
  }

  async #chartOf(release: KubeObject, { context }: Workplace, side: 'old' | 'new'): Promise<Chart | undefined> {
    const { use, loader, selects, [side]: charts } = this.#plan;
    if (isRemote(release) || !this.#isSelected(release)) return undefined;
    const source = chartSourceOf(context.api, release);
    const used = usedChart(use, release, source);
    const names = used ? [used] : [...source.names, this.#seenNames.get(source.reference) ?? []].flat();
    const found = selects && charts.length === 1 ? charts[0] : chartNamed(charts, names);
    return found && loader.load(found, source.spec);
  }

  #isSelected(release: KubeObject): boolean {
    const { selects } = this.#plan;
    const former = this.former(placeOf(release));
    return !selects || selects(release) || (former !== undefined && selects(former));
  }

  #whyNoChart(release: KubeObject, { context }: Workplace): string {
    if (isRemote(release)) return 'it is in another cluster';
    if (!this.#isSelected(release)) return 'it is not selected';
    return `no chart here is named ${chartSourceOf(context.api, release).reference || 'as its own'}`;
  }
}

/** Without the old manifest nobody can say what an upgrade deletes. */
function checkSeen(release: KubeObject, former: Former | undefined, last: Release | undefined, place: Workplace): void {
  const { context, knownTypes, implied } = place;
  if (former?.trouble?.status === 'inconclusive') throw new NotModelled(former.trouble.message);
  if (former?.trouble?.status === 'failed')
    throw new NotModelled(`its old chart cannot be installed on this state: ${former.trouble.message}`);
  if (last) return;
  if (releaseSecrets(context.api, wantedTarget(release)).length > 0)
    throw new NotModelled('its Secret cannot be read: take the snapshot with --upgrade');
  const isKnownToBeAbsent = implied.isSnapshot && knownTypes.knows({ type: 'secrets' });
  if (former && !former.isInstalled && !former.trouble && !isKnownToBeAbsent)
    throw new NotModelled(
      'neither its Secret nor its old chart is here: give --base or --old-charts, or use snapshot --upgrade',
    );
}

/** A hand-written HelmRelease has no history in its status, where the real one would. One that is made anew has none. */
function assumedTarget(release: KubeObject, former: KubeObject | undefined): ReleaseTarget | undefined {
  const isHandWritten = former && former.metadata.uid === release.metadata.uid && !recordedTarget(former);
  return isHandWritten ? wantedTarget(former) : undefined;
}

/** The values of a release that was failing, or why they cannot be read. A healthy one's are in its Secret. */
function valuesIfFailing(release: KubeObject, work: ReleaseWork): Json | undefined {
  try {
    return readyStatus(release) === 'False' ? work.values() : undefined;
  } catch (error) {
    return work.failure(error).message;
  }
}

function isRenamed(chart: Chart, last: Release | undefined): boolean {
  return last !== undefined && last.chart?.metadata?.name !== chart.name;
}

/** Flux adds the source's revision to a chart's version, so a chart with other files is another chart. */
function isSameChart(chart: Chart, old: Chart | undefined, last: Release): boolean {
  const bare = (version = '') => version.replace(/\+.*/, '');
  if (isRenamed(chart, last) || bare(last.chart?.metadata?.version) !== bare(chart.version)) return false;
  if (old) return old.digest === chart.digest;
  // A release's Secret holds the chart's templates, but not its subcharts.
  const stored = new Map(objectsAt(last.chart, 'templates').map(({ name, data }) => [name, data]));
  const own = [...chart.loaded.files].filter(([name]) => /^(templates|charts)\//.test(name));
  return own.length === stored.size && own.every(([name, bytes]) => stored.get(name) === bytes.toString('base64'));
}
