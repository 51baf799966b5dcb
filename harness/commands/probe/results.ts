import { InputError } from '../../../fakes/values/errors.ts';
import { groupBy } from '../../../fakes/values/groups.ts';
import { type CleanRun, CleanRunFailed } from './clean-run/clean-run.ts';
import type { Verdict } from './experiments/experiment.ts';
import type { Task } from './plan.ts';
import { Inconclusive } from './clean-run/run-script.ts';

/** The script passed the experiment if neither `verdict` nor `inconclusive` is set. */
export interface TaskResult {
  task: Task;
  verdict?: Verdict;
  inconclusive?: string;
}

export type FailedResult = TaskResult & { verdict: Verdict };

export function hasVerdict(result: TaskResult): result is FailedResult {
  return result.verdict !== undefined;
}

/** Results with the same key are reported as one finding. */
export function findingKey({ task, verdict }: FailedResult): string {
  return [task.script, task.probe, verdict.severity, verdict.outcome, verdict.cause].join('\n');
}

export async function runTask(task: Task, clean?: CleanRun): Promise<TaskResult> {
  const { experiment, sample } = task;
  try {
    return { task, verdict: await experiment.run(clean ?? (await sample.including(experiment.needs ?? []))) };
  } catch (error) {
    // An InputError means that a real server refused an object that the probe made up.
    if (error instanceof Inconclusive || error instanceof CleanRunFailed || error instanceof InputError)
      return { task, inconclusive: error.message };
    throw error;
  }
}

/** Repeats each finding with nothing else running, because parallel runs may collide in a file with a fixed name. */
export async function confirmFindings(results: TaskResult[]): Promise<TaskResult[]> {
  const revised = new Map<TaskResult, TaskResult>();
  for (const group of groupBy(results.filter(hasVerdict), findingKey)) {
    for (const result of group) {
      const again = await runTask(result.task);
      if (hasVerdict(again) && findingKey(again) === findingKey(result)) break;
      const inconclusive = `${result.verdict.outcome}, but not every time (if runs share a file, use -j 1)`;
      revised.set(result, hasVerdict(again) ? again : { task: result.task, inconclusive });
    }
  }
  return results.map((result) => revised.get(result) ?? result);
}
