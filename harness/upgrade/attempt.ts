import { type Cause, isDeletion } from '../../fakes/controllers/controller.ts';
import { type Attempt, withFormerTypes } from '../attempt/attempt.ts';
import type { Problem } from '../attempt/problem.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import { readVolume, type Trial } from '../attempt/trial.ts';
import { identity, objectName } from '../objects/reference.ts';
import { findLosses, type Loss } from './losses.ts';
import type { InSomeOrder, UpgradeOutcome } from './outcome.ts';
import { hasFailed, type ReleaseResult } from './flux/release-result.ts';
import type { Upgrade } from './upgrade.ts';

export type UpgradeSpec = Pick<AttemptSpec, 'stalled' | 'failing'>;

/** An attempt that ran no script. Its clusters are those of the worse order; `losses` and `failed` are those of either. */
export interface UpgradeAttempt extends Attempt {
  results: ReleaseResult[];
  losses: InSomeOrder<Loss>[];
  failed: InSomeOrder<ReleaseResult>[];
  endedAt: number;
}

export function isUpgrade(attempt: Attempt): attempt is UpgradeAttempt {
  return 'results' in attempt;
}

export function lossesOf(attempt: Attempt): InSomeOrder<Loss>[] {
  return isUpgrade(attempt) ? attempt.losses : findLosses(attempt);
}

/** Lets Flux upgrade a copy of a trial's cluster. To go on from there, restart the trial. */
export async function attemptUpgrade(
  trial: Trial,
  upgrade: Upgrade,
  { stalled, failing }: UpgradeSpec,
  earlier: Attempt[],
): Promise<UpgradeAttempt> {
  const startedAt = performance.now();
  const whole = await trial.cluster.objects();
  const shown = trial.cluster.controllers?.withoutBookkeeping(whole) ?? whole;
  const migrated = { stalled, failing, whole, shown, causes: causesIn(earlier), now: trial.clock.now() };
  const outcome = await upgrade.run(migrated);
  const { races, ...run } = outcome.run;
  const doubts = doubtsAbout(outcome, upgrade).map((message): Problem => ({ kind: 'upgrade', message }));
  return {
    ...run,
    exit: 0,
    stdout: '',
    stderr: '',
    calls: [],
    files: readVolume(trial),
    controllers: upgrade.controllers,
    losses: outcome.losses,
    failed: outcome.troubled.filter(hasFailed),
    problems: [...run.problems, ...doubts],
    notes: run.results.flatMap((result) => noteOn(result, upgrade)),
    types: withFormerTypes(run.types, whole),
    durationMs: performance.now() - startedAt,
  };
}

/** By `identity`: why the scripts last changed an object. */
function causesIn(attempts: Attempt[]): Map<string, Cause | undefined> {
  const effects = attempts.flatMap(({ effects }) => effects).filter((effect) => !isDeletion(effect));
  return new Map(effects.map(({ before, after, cause }) => [identity(after ?? before), cause]));
}

/** Why the upgrade cannot count as a pass, whatever is expected of it. */
function doubtsAbout({ run: { results }, troubled }: UpgradeOutcome, { baseline }: Upgrade): string[] {
  const [first] = results;
  const charted = results.filter(({ status }) => status !== 'unrehearsed');
  const oldFailures = charted.map(({ release }) => baseline.installFailureOf(release));
  const emptyReasons: [boolean, string][] = [
    [first === undefined, 'the cluster has no HelmRelease'],
    [
      charted.length === 0,
      `no release has a chart (${first && objectName(first.release)}: ${first?.message}); name it under \`charts.use\``,
    ],
    [
      charted.every(({ status }) => status === 'unchanged' || status === 'suspended'),
      'no release is upgraded, since each is suspended or has the same chart and values as before',
    ],
    [
      oldFailures.every((failure) => failure?.status === 'unrendered'),
      `the old chart renders none of the releases: ${oldFailures[0]?.message}`,
    ],
  ];
  const [, why] = emptyReasons.find(([holds]) => holds) ?? [];
  return [
    ...(why ? [`the upgrade proves nothing: ${why}`] : []),
    ...troubled
      .filter(({ status }) => status === 'inconclusive')
      .map(({ release, message }) => `the upgrade of ${objectName(release)} is inconclusive: ${message}`),
  ];
}

function noteOn({ release, status, message }: ReleaseResult, { baseline }: Upgrade): string[] {
  const [name, failure] = [objectName(release), baseline.installFailureOf(release)];
  if (status === 'unrehearsed') return [`${name} is not upgraded: ${message}`];
  if (status === 'suspended') return [`${name} is not upgraded: it is suspended`];
  return failure ? [`${name} had no old chart installed: ${failure.message}`] : [];
}
