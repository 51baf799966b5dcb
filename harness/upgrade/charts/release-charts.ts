import type { Api } from '../../../fakes/cluster/api.ts';
import { isRemote, placeOf } from '../../../fakes/controllers/flux/helm-release.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { objectsAt, textAt } from '../../../fakes/values/paths.ts';
import type { UpgradePlan } from '../plan.ts';
import { chartNamed, chartSourceOf, matchingKeys } from './choose.ts';
import type { Chart } from './load.ts';

/** Finds the old and the new chart of each release of one cluster. */
export class ReleaseCharts {
  /** Some release has no new chart here, so the HelmReleases that its chart holds are unknown. */
  isAnyMissing = false;
  readonly #plan: UpgradePlan;
  /** The chart name that a release's status recorded for each `chart` or `chartRef`. */
  readonly #recordedNames = new Map<string, string>();
  /** A release stays selected even if a migration changes its labels or its chart. */
  readonly #selectedBefore = new Set<string>();
  readonly #matchedKeys = new Set<string>();

  constructor(plan: UpgradePlan) {
    this.#plan = plan;
  }

  /** Takes the release as it is before the migrations. */
  oldChart(api: Api, release: KubeObject): Promise<Chart | undefined> {
    const recorded = textAt(objectsAt(release, 'status.history')[0], 'chartName');
    if (recorded) this.#recordedNames.set(chartSourceOf(api, release).reference, recorded);
    if (this.#plan.selects?.(release)) this.#selectedBefore.add(placeOf(release));
    return this.#load(api, release, 'old');
  }

  async newChart(api: Api, release: KubeObject): Promise<Chart | undefined> {
    const chart = await this.#load(api, release, 'new');
    this.isAnyMissing ||= chart === undefined;
    return chart;
  }

  whyNoChart(api: Api, release: KubeObject): string {
    if (isRemote(release)) return 'it is in another cluster';
    if (!this.isSelected(release)) return 'it is not selected';
    return `no chart here is named ${chartSourceOf(api, release).reference || 'as its own'}`;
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

  async #load(api: Api, release: KubeObject, side: 'old' | 'new'): Promise<Chart | undefined> {
    const { use, loader, selects, [side]: charts } = this.#plan;
    if (isRemote(release) || !this.isSelected(release)) return undefined;
    const source = chartSourceOf(api, release);
    const keys = matchingKeys(use, release, source);
    for (const key of keys) this.#matchedKeys.add(key);
    const used = keys[0] && use[keys[0]];
    const names = used ? [used] : [...source.names, this.#recordedNames.get(source.reference) ?? []].flat();
    const found = selects && charts.length === 1 ? charts[0] : chartNamed(charts, names);
    return found && loader.load(found, source.spec);
  }
}
