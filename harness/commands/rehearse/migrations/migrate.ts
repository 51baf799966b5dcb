import type { KubeObject } from '../../../../fakes/values/json.ts';
import { attempt } from '../../../attempt/attempt.ts';
import type { Trial } from '../../../attempt/trial.ts';
import { counted } from '../../../../fakes/values/text.ts';
import { numberOf } from '../input/chain.ts';
import type { Journal } from './journal.ts';
import type { RehearsalPlan } from '../plan.ts';
import { type MigrationStep, stepAt, withLimits } from './step.ts';

/** A Job waits 10 s before its first retry, then twice as long each time, up to six minutes. */
const backoffMs = (retries: number) => Math.min(10_000 * 2 ** retries, 360_000);

export interface ChainEnd {
  reached: number;
  /** The step that exited non-zero, with the cluster as it found it. */
  abort?: { step: MigrationStep; before: KubeObject[]; listed: KubeObject[] };
}

/** Runs the chain as the hook's Job would: in order, by the stamp, and with one budget of retries for it all. */
export async function migrate(
  trial: Trial,
  from: number,
  to: number,
  plan: RehearsalPlan,
  journal: Journal,
): Promise<ChainEnd> {
  const gap = (number: number) =>
    journal.add('failure', `migration ${number} is missing, so no cluster can get past it`);
  let [reached, retries, tries] = [from, 0, 1];
  while (reached < to) {
    const step = stepAt(reached, to, plan);
    if (step === undefined) {
      gap(reached);
      return { reached };
    }
    if ('command' in step.spec.script && step.spec.script !== plan.chain)
      journal.add('warning', `${step.title} has no run bit, so it fails unless the runner sets one`, step);
    const result = await attempt(trial, withLimits(step, await trial.cluster.objects()));
    const { report, failure } = journal.record(step, tries, result);
    if (failure === undefined) {
      plan.progress.tick(step.to - step.from);
      [reached, tries] = [step.to, 1];
      continue;
    }
    const stamped = ('command' in plan.chain ? undefined : numberOf(report.stamp)) ?? reached;
    if (report.status === 'inconclusive') {
      journal.add('inconclusive', `${failure}, perhaps only because of the above; nothing ran after it`, step);
      return { reached: plan.runner ? stamped : reached };
    }
    // A migration that has moved the stamp is never run again, finished or not.
    const isSkipped = plan.runner === undefined && stamped !== reached;
    if (retries < plan.retries && !isSkipped) {
      journal.add('retry', `${failure}, and was retried`, step);
      await trial.clock.advance(backoffMs(retries++));
      tries += 1;
      continue;
    }
    const skipped = isSkipped && result.exit !== 0 ? ` after stamping ${stamped}, so a retry would skip it` : '';
    journal.add('failure', `${failure}${skipped}${tries > 1 ? ` (${counted(tries, 'attempt')})` : ''}`, step);
    const listed = result.calls.flatMap(({ accesses }) => accesses.filter(({ action }) => action === 'list'));
    const abort = { step, before: result.whole.before, listed: [...new Set(listed.flatMap(({ objects }) => objects))] };
    return { reached: plan.runner ? stamped : reached, abort: result.exit === 0 ? undefined : abort };
  }
  if (plan.runner === undefined || 'command' in plan.chain) return { reached };

  // A runner that steps over a migration also ends at the right stamp.
  for (let number = from; number < to; number += 1) {
    if (!plan.chain.scripts.has(number)) {
      gap(number);
      break;
    }
    if (plan.stamp !== undefined && !journal.stamps.has(number + 1))
      journal.add('warning', `the stamp never read ${number + 1}: migration ${number} did not run, or did not stamp`);
  }
  return { reached };
}
