import { placeOf } from '../../fakes/controllers/flux/helm-release.ts';
import { identity } from '../objects/reference.ts';
import { findLosses, type Loss } from './losses.ts';
import { hasFailed, type ReleaseResult } from './release-result.ts';
import type { UpgradeRun } from './upgrade.ts';

/** `condition` names the order that it depends on, if only one order has it. */
export type InSomeOrder<T> = T & { condition?: string };

/** What the runs of an upgrade found, in whichever order. */
export interface UpgradeOutcome {
  /** The worse of the runs. */
  run: UpgradeRun;
  losses: InSomeOrder<Loss>[];
  /** The releases that fail or are inconclusive. */
  troubled: InSomeOrder<ReleaseResult>[];
}

export function outcomeOf(runs: [UpgradeRun, ...UpgradeRun[]]): UpgradeOutcome {
  const each = runs.map((run) => ({ run, losses: findLosses(run), failed: run.results.filter(hasFailed) }));
  const worse = each.toSorted((a, b) => b.losses.length - a.losses.length || b.failed.length - a.failed.length)[0]!;
  const losses = inAnyOrder(
    each.map(({ losses }) => losses),
    ({ object }) => identity(object),
    ({ cause }) => cause.join(' '),
    runs,
  );
  const troubled = inAnyOrder(
    runs.map(({ results }) => results.filter((result) => hasFailed(result) || result.status === 'inconclusive')),
    ({ release, status }) => `${status} ${placeOf(release)}`,
    ({ release }) => placeOf(release),
    runs,
  );
  return { run: worse.run, losses, troubled };
}

/** Each item that some run has, once. Its story names the releases that it is about. */
function inAnyOrder<T>(
  [first = [], second]: T[][],
  keyOf: (item: T) => string,
  storyOf: (item: T) => string,
  runs: UpgradeRun[],
): InSomeOrder<T>[] {
  const [inFirst, inSecond] = [new Set(first.map(keyOf)), new Set((second ?? first).map(keyOf))];
  const races = runs[1]?.turned ?? [];
  return [...first, ...(second ?? []).filter((item) => !inFirst.has(keyOf(item)))].map((item) => {
    const words = new Set(storyOf(item).split(/[\s:,]+/));
    const race = races.find(({ first, second }) => words.has(first) || words.has(second)) ?? races[0];
    if (race === undefined || (inFirst.has(keyOf(item)) && inSecond.has(keyOf(item))))
      return { ...item, condition: undefined };
    const [early, late] = inFirst.has(keyOf(item)) ? [race.first, race.second] : [race.second, race.first];
    return { ...item, condition: `if Flux takes ${early} before ${late}, and nothing orders them` };
  });
}
