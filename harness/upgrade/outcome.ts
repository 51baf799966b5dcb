import { placeOf } from '../../fakes/controllers/flux/helm-release.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { identity } from '../objects/reference.ts';
import type { Race } from './flux/release-order.ts';
import { hasFailed, type ReleaseResult } from './flux/release-result.ts';
import { findLosses, type Loss } from './losses.ts';

const ON_OLD_CHART = {
  condition: 'if Flux applies the new values to the old chart, before the new chart arrives',
  mend: 'write values that both charts accept, or keep the release suspended until its new chart is there',
};

/** What Flux did, taking the releases in one order. */
export interface UpgradeRun extends Pick<
  Attempt,
  'before' | 'after' | 'whole' | 'effects' | 'remarks' | 'problems' | 'types'
> {
  results: ReleaseResult[];
  /** The pairs of releases that could have gone in the other order. */
  races: Race[];
  endedAt: number;
}

/** `condition` names the order that it depends on, if only one order has it. */
export type InSomeOrder<T> = T & { condition?: string };

/** What the runs of an upgrade found, in whichever order. */
export interface UpgradeOutcome {
  /** The worse of the runs to the new charts. */
  run: UpgradeRun;
  losses: InSomeOrder<Loss>[];
  /** The releases that fail or are inconclusive. */
  troubled: InSomeOrder<ReleaseResult>[];
}

/** Of the run on the old charts only the losses count, since the new chart mends a release that fails there. */
export function outcomeOf(forward: UpgradeRun, reversed = forward, onOldCharts?: UpgradeRun): UpgradeOutcome {
  const first = findingsOf(forward);
  const second = reversed === forward ? first : findingsOf(reversed);
  const isSecondWorse = (second.losses.length - first.losses.length || second.failures - first.failures) > 0;
  const losses = inEitherOrder(first.losses, second.losses, forward.races, ({ object, cause }) => ({
    key: identity(object),
    text: cause.join(' '),
  }));
  const troubled = inEitherOrder(first.troubled, second.troubled, forward.races, ({ release, status }) => ({
    key: `${status} ${placeOf(release)}`,
    text: placeOf(release),
  }));
  const lost = new Set(losses.map(({ object }) => identity(object)));
  const early = (onOldCharts ? findLosses(onOldCharts) : [])
    .filter(({ object }) => !lost.has(identity(object)))
    .map((loss) => ({ ...loss, ...ON_OLD_CHART }));
  return { run: isSecondWorse ? reversed : forward, losses: [...losses, ...early], troubled };
}

function findingsOf(run: UpgradeRun) {
  return {
    losses: findLosses(run),
    failures: run.results.filter(hasFailed).length,
    troubled: run.results.filter((result) => hasFailed(result) || result.status === 'inconclusive'),
  };
}

/** Each item of either run, once for each `key`. One that only one run has is put down to a race that its `text` names. */
function inEitherOrder<T extends object>(
  forward: T[],
  reversed: T[],
  races: Race[],
  describe: (item: T) => { key: string; text: string },
): InSomeOrder<T>[] {
  const keysOf = (items: T[]) => new Set(items.map((item) => describe(item).key));
  const [inForward, inReversed] = [keysOf(forward), keysOf(reversed)];
  return [...forward, ...reversed.filter((item) => !inForward.has(describe(item).key))].map((item) => {
    const { key, text } = describe(item);
    const words = new Set(text.split(/[\s:,]+/));
    const race = races.find(({ first, second }) => words.has(first) || words.has(second)) ?? races[0];
    if (race === undefined || (inForward.has(key) && inReversed.has(key))) return item;
    const [early, late] = inForward.has(key) ? [race.first, race.second] : [race.second, race.first];
    return { ...item, condition: `if Flux takes ${early} before ${late}, and nothing orders them` };
  });
}
