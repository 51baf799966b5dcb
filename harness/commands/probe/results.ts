import { InputError } from '../../../fakes/values/errors.ts';
import { groupBy } from '../../../fakes/values/groups.ts';
import { type CleanRun, DoesNotWork } from './clean-run/clean-run.ts';
import { Inconclusive, type Verdict } from './experiments/experiment.ts';
import type { Task } from './plan.ts';

/** With neither a verdict nor a doubt, the script stood the experiment. */
export interface Result {
  task: Task;
  verdict?: Verdict;
  doubt?: string;
}

export type Found = Result & { verdict: Verdict };

export function isFound(result: Result): result is Found {
  return result.verdict !== undefined;
}

/** The same for results that are one finding. */
export function findingKey({ task, verdict }: Found): string {
  return [task.script, task.probe, verdict.severity, verdict.outcome, verdict.cause].join('\n');
}

export async function perform(task: Task, clean?: CleanRun): Promise<Result> {
  const { experiment, sample } = task;
  try {
    return { task, verdict: await experiment.run(clean ?? (await sample.including(experiment.needs ?? []))) };
  } catch (error) {
    // A real server may refuse to be seeded with what a probe made up.
    if (error instanceof Inconclusive || error instanceof DoesNotWork || error instanceof InputError)
      return { task, doubt: error.message };
    throw error;
  }
}

/** Repeats each finding with nothing else running: jobs may have met in a file that the script always calls the same. */
export async function confirmed(results: Result[]): Promise<Result[]> {
  const revised = new Map<Result, Result>();
  for (const group of groupBy(results.filter(isFound), findingKey)) {
    for (const result of group) {
      const again = await perform(result.task);
      if (isFound(again) && findingKey(again) === findingKey(result)) break;
      const doubt = `${result.verdict.outcome}, but not every time (if runs share a file, use -j 1)`;
      revised.set(result, isFound(again) ? again : { task: result.task, doubt });
    }
  }
  return results.map((result) => revised.get(result) ?? result);
}
