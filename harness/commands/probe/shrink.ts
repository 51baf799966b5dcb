import { namesOf } from '../../../fakes/cluster/types/crd.ts';
import { isCrd, isOfType } from '../../../fakes/cluster/types/seed.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { findStamp } from '../../objects/stamp.ts';
import type { CleanRun } from './clean-run/clean-run.ts';
import type { Task } from './plan.ts';
import { findingKey, type Found, isFound, perform } from './results.ts';
import { cleanRunOn } from './sample/sample.ts';
import { findObject, withoutObjects } from '../../state/edit.ts';

const MOST_TRIES = 20;

/** The same finding on as few objects as it takes, and the clean run on those. */
export async function shrink(found: Found): Promise<{ found: Found; clean: CleanRun }> {
  const { sample, experiment } = found.task;
  let best = { found, clean: await sample.including(experiment.needs ?? []) };
  let tries = 0;

  async function holds(task: Task, clean: CleanRun | undefined): Promise<boolean> {
    // A script that now overlooks a missing object may, once it is mended, insist on it.
    if (!clean || failedCalls(clean) > failedCalls(best.clean)) return false;
    const result = await perform(task, clean);
    if (!isFound(result) || findingKey(result) !== findingKey(found)) return false;
    best = { found: result, clean };
    return true;
  }

  async function drop(objects: KubeObject[]): Promise<void> {
    if (objects.length === 0 || ++tries > MOST_TRIES) return;
    const clean = await cleanRunOn(best.clean, withoutObjects(best.clean.state, objects));
    if ((await holds(best.found.task, clean)) || objects.length === 1) return;
    const half = Math.ceil(objects.length / 2);
    await drop(objects.slice(half));
    await drop(objects.slice(0, half));
  }

  const sizes = [best];
  for (let smaller; (smaller = best.found.task.experiment.smaller?.()); sizes.push(best)) {
    if (!(await holds({ ...found.task, experiment: smaller }, best.clean))) break;
  }
  // Near a limit such as a pipe's buffer, a script fails only now and then, so the case keeps a margin.
  best = sizes[Math.max(sizes.length - 3, 0)] ?? best;
  await drop(
    best.clean.state.filter((object) => !findObject(experiment.needs ?? [], object) && !isFixture(object, best.clean)),
  );
  return best;
}

/** The stamp, and the CRDs that give the other objects their schema. */
function isFixture(object: KubeObject, { subject: { stamp }, state }: CleanRun): boolean {
  if (isCrd(object)) return state.some((other) => isOfType(other, namesOf(object)));
  return stamp !== undefined && findStamp([object], stamp) !== undefined;
}

function failedCalls({ attempt }: CleanRun): number {
  return attempt.calls.filter(({ exit }) => exit !== 0).length;
}
