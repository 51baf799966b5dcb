import { firstLines } from '../../fakes/values/text.ts';
import { cached } from '../system/cached.ts';
import { onlyOne } from './choose.ts';
import type { FoundChart } from './find.ts';
import type { Side } from './load.ts';
import { bestFor, isFixed, type Pin } from './pin.ts';
import type { UpgradePlan } from './plan.ts';

/** Chooses among the given charts of one name by a release's pin, and remembers what that did to each release. */
export class GivenCharts {
  readonly #plan: UpgradePlan;
  /** By `NAMESPACE/NAME`: the chart that it has in the end, and a new one that its pin keeps it off. */
  readonly #choices = new Map<string, { chosen?: FoundChart; passedOver?: FoundChart; note?: string }>();

  constructor(plan: UpgradePlan) {
    this.#plan = plan;
  }

  /** With `overrides`, a side's only chart is taken whatever the pin says. */
  choose(place: string, side: Side, named: Record<Side, FoundChart[]>, pin: Pin | undefined, overrides: boolean) {
    const chosen = !pin
      ? onlyOne(named[side])
      : overrides
        ? replacing(pin, named[side])
        : this.#meeting(pin, named, side);
    if (side === 'old') return chosen;
    const isKept = pin && !overrides && !(chosen && this.#isNew(chosen, named.old));
    const passedOver = isKept
      ? named.new.find((each) => this.#isNew(each, named.old) && !bestFor(pin, [each]))
      : undefined;
    const asked = `${pin?.name} ${pin?.version || (pin?.digest ?? '*')}`;
    const isOverridden = pin?.version && chosen && !bestFor(pin, [chosen]);
    const note = passedOver
      ? `pinned to ${asked}, so not given the new chart ${passedOver.version}`
      : isOverridden
        ? `the pin to ${asked} is overridden by the new chart ${chosen.version}`
        : undefined;
    this.#choices.set(place, {
      chosen: chosen && this.#isNew(chosen, named.old) ? chosen : undefined,
      passedOver,
      note,
    });
    return chosen;
  }

  notes(): string[] {
    const places = new Map<string, string[]>();
    for (const [place, { note }] of this.#choices) if (note) cached(places, note, () => []).push(place);
    return [...places].map(([note, all]) => `${firstLines(all.sort(), 3).join(', ')}: ${note}`).sort();
  }

  /** The new charts that pins keep every release off. A fleet's folders may hold spare ones, if another is tried. */
  untried(): string[] {
    const choices = [...this.#choices.values()];
    const tried = new Set(choices.flatMap(({ chosen }) => chosen?.name ?? []));
    const kept = this.#plan.fleet && tried.size > 0 ? [] : choices.flatMap(({ passedOver }) => passedOver ?? []);
    return [
      ...new Set(kept.filter(({ name }) => !tried.has(name)).map(({ name, version }) => `${name} ${version}`)),
    ].sort();
  }

  #meeting(pin: Pin, named: Record<Side, FoundChart[]>, side: Side): FoundChart | undefined {
    const [old, next] = [best(pin, named.old), best(pin, named.new)];
    // A source that is built from the new charts alone would have nothing for a range.
    const isGone = named.new.length === 0 && !isFixed(pin) && !this.#plan.fleet;
    if (side === 'new') return next ?? (isGone ? undefined : old);
    // A state that asks for the new version cannot have had it at the old revision, so it is about to be upgraded.
    return old ?? (next && (this.#plan.fleet ? next : bestFor({ ...pin, version: 'latest', isTag: true }, named.old)));
  }

  #isNew(chart: FoundChart, old: FoundChart[]): boolean {
    return !old.some(({ version }) => version === chart.version);
  }
}

function best(pin: Pin, charts: FoundChart[]): FoundChart | undefined {
  const version = bestFor(pin, charts)?.version;
  return onlyOne(charts.filter((each) => each.version === version));
}

function replacing(pin: Pin, charts: FoundChart[]): FoundChart | undefined {
  return (pin.version ? best(pin, charts) : undefined) ?? onlyOne(charts);
}
