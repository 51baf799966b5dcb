import type { Api } from '../../fakes/cluster/api.ts';
import { placeOf, wantedTarget } from '../../fakes/controllers/flux/helm-release.ts';
import { releaseSecrets } from '../../fakes/controllers/flux/release-secrets.ts';
import { fromSecret } from '../../fakes/helm/engine/release.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { objectsAt, textAt } from '../../fakes/values/paths.ts';
import { warn } from '../system/warn.ts';
import { chartsNamed, type ChartSource, chartSourceOf, finderOf, matchingKeys } from './choose.ts';
import type { FoundChart } from './find.ts';
import { FleetCharts } from './fleet-charts.ts';
import { atVersion, fluxVersion } from './flux-version.ts';
import { GivenCharts } from './given-charts.ts';
import type { Chart, Side } from './load.ts';
import { bestFor, MissingChart, pinText } from './pin.ts';
import type { UpgradePlan } from './plan.ts';
import { GIVE_CHART } from './pull.ts';
import type { FindObject } from './repository.ts';

/** Finds the old and the new chart of each release of one cluster. If it can say why there is none, it throws a MissingChart. */
export class ReleaseCharts {
  /** Some release has no new chart here, so the HelmReleases that its chart holds are unknown. */
  isAnyMissing = false;
  readonly given: GivenCharts;
  readonly #plan: UpgradePlan;
  readonly #fleet?: FleetCharts;
  /** The chart name that a release's status recorded for each `chart` or `chartRef`. */
  readonly #recordedNames = new Map<string, string>();
  /** A release stays selected even if a migration changes its labels or its chart. */
  readonly #selectedBefore = new Set<string>();
  /** The only old and new chart, which the selected releases use whatever chart they name. */
  readonly #pair?: Record<Side, FoundChart>;
  /** The selected releases that are known to be installed from neither of those. */
  readonly #ofOtherCharts = new Set<string>();
  readonly #forcedNames = new Set<string>();
  readonly #matchedKeys = new Set<string>();

  constructor(plan: UpgradePlan) {
    this.#plan = plan;
    this.given = new GivenCharts(plan);
    this.#fleet = plan.fleet && new FleetCharts(plan, plan.fleet);
    if (plan.selects && !(plan.fleet && plan.honoursPins) && plan.old.length === 1 && plan.new.length === 1)
      this.#pair = { old: plan.old[0]!, new: plan.new[0]! };
  }

  /** Takes the release as it is before the migrations. */
  note(api: Api, release: KubeObject): void {
    const recorded = textAt(objectsAt(release, 'status.history')[0], 'chartName');
    const source = chartSourceOf(api, release);
    if (recorded) this.#recordedNames.set(source.reference, recorded).set(referenceOf(release, source), recorded);
    if (this.#plan.selects?.(release)) this.#selectedBefore.add(placeOf(release));
    if (this.#pair && this.isSelected(release)) {
      const installed = recorded || storedChartName(api, release);
      if (installed && ![this.#pair.old.name, this.#pair.new.name].includes(installed))
        this.#ofOtherCharts.add(placeOf(release));
    }
  }

  oldChart(api: Api | FindObject, release: KubeObject): Promise<Chart | undefined> {
    return this.#load(api, release, 'old');
  }

  async newChart(api: Api | FindObject, release: KubeObject): Promise<Chart | undefined> {
    let chart: Chart | undefined;
    try {
      return (chart = await this.#load(api, release, 'new'));
    } finally {
      this.isAnyMissing ||= chart === undefined;
    }
  }

  /** Whether its chart changes only when the HelmRelease or its source object does. */
  isPinned(api: Api, release: KubeObject): boolean {
    const source = chartSourceOf(api, release);
    const { pin } = source;
    if (!pin || this.#fleet?.namedFor(release, source, 'new')) return false;
    const { named, overrides } = this.#givenFor(release, source);
    const [old, next] = [named.old, named.new].map((charts) => (overrides ? charts[0] : bestFor(pin, charts)));
    if (!next || old?.path === next.path) return true;
    // Two copies of one version may differ, if the new one is not published yet.
    return !overrides && !old && this.#fleet !== undefined;
  }

  notes(): string[] {
    return [...this.given.notes(), ...this.#plan.schemas.notes()];
  }

  /** The keys of `charts.use` that have matched no release so far. With a selection, most are not meant to. */
  idleKeys(): string[] {
    const { use, selects } = this.#plan;
    return selects ? [] : Object.keys(use).filter((key) => !this.#matchedKeys.has(key));
  }

  isSelected(release: KubeObject): boolean {
    const { selects } = this.#plan;
    return !selects || selects(release) || this.#selectedBefore.has(placeOf(release));
  }

  async #load(api: Api | FindObject, release: KubeObject, side: Side): Promise<Chart | undefined> {
    if (!this.isSelected(release)) return undefined;
    const find = typeof api === 'function' ? api : finderOf(api);
    const source = chartSourceOf(find, release);
    const { named, overrides, isUsed } = this.#givenFor(release, source);
    // A hand-written state leaves the version out, whatever it is.
    const pin = this.#fleet || source.pin?.version || source.pin?.digest ? source.pin : undefined;
    const choose = () => this.given.choose(placeOf(release), side, named, pin, overrides);
    const isGiven = !this.#fleet || (isUsed && !source.pin) || (overrides && named[side].length > 0);
    const chart = await (isGiven
      ? this.#loadGiven(choose(), source, side)
      : this.#fleet.load({ release, source, side, find }, choose, (found) => this.#loadGiven(found, source, side)));
    if (!chart && pin && !overrides && named[side].length > 0)
      throw new MissingChart(`no chart here is ${pinText(pin)}`, GIVE_CHART);
    return chart && atVersion(chart, fluxVersion(chart, source));
  }

  /** A pin may lead to a chart of the other side. */
  async #loadGiven(found: FoundChart | undefined, source: ChartSource, side: Side): Promise<Chart | undefined> {
    const { loader, new: next, honoursPins } = this.#plan;
    const own = next.some(({ path }) => path === found?.path) ? 'new' : 'old';
    return found && loader.load(found, source.spec, honoursPins ? own : side);
  }

  /** The given charts that a release may mean, and whether they replace the version that it asks for. */
  #givenFor(release: KubeObject, source: ChartSource) {
    const { use, old, new: next, honoursPins } = this.#plan;
    const keys = matchingKeys(use, release, source);
    for (const key of keys) this.#matchedKeys.add(key);
    const used = keys[0] && use[keys[0]];
    const recorded = this.#recordedNames.get(referenceOf(release, source)) ?? this.#recordedNames.get(source.reference);
    // In a fleet, a source's own name must not bring in another chart than the one that it pins.
    const own = this.#fleet && honoursPins && source.pin ? [source.pin.name] : [...source.names, recorded ?? []].flat();
    const named = { old: chartsNamed(old, used ? [used] : own), new: chartsNamed(next, used ? [used] : own) };
    const overrides = !honoursPins || (Boolean(used) && !this.#fleet);
    if (!this.#pair || (!used && this.#ofOtherCharts.has(placeOf(release))))
      return { named, overrides, isUsed: Boolean(used) };
    if (!used) this.#warnIfMixed(this.#pair, textAt(source.spec, 'chart'));
    const isOwn = named.old.length > 0 && named.new.length > 0;
    return { named: { old, new: next }, overrides: overrides || !isOwn, isUsed: true };
  }

  /** A selector may catch more releases than its user meant. */
  #warnIfMixed(pair: Record<Side, FoundChart>, named: string): void {
    if (!named) return;
    const isOwn = chartsNamed(Object.values(pair), [named]).length > 0;
    const [first, second] = this.#forcedNames.add(isOwn ? pair.new.name : named);
    if (second) warn(`the selected releases name both ${first} and ${second}, but all get the chart ${pair.new.shown}`);
  }
}

/** One name may mean different charts in different namespaces. */
function referenceOf({ metadata }: KubeObject, { reference }: ChartSource): string {
  return `${metadata.namespace}:${reference}`;
}

function storedChartName(api: Api, release: KubeObject): string | undefined {
  const revisions = releaseSecrets(api, wantedTarget(release)).flatMap((secret) => fromSecret(secret) ?? []);
  return revisions.sort((a, b) => a.version - b.version).at(-1)?.chart?.metadata?.name;
}
