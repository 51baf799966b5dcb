import { attempt } from '../../../attempt/attempt.ts';
import { withTrial } from '../../../attempt/trial.ts';
import { withMarks } from '../../../edits/reach/marked-run.ts';
import { type Place, placesOf, writesStamp } from '../../../edits/reach/reach.ts';
import { scriptsOfSpec } from '../../../edits/reach/spec-scripts.ts';
import type { CleanRun } from './clean-run.ts';
import { specWith } from './run-script.ts';

/** Which parts of the script a clean run reaches. The trace is a run of its own, so no experiment meets a marked copy. */
export async function placesReached({ subject, attempt: clean }: CleanRun): Promise<Place[]> {
  const scripts = scriptsOfSpec(subject.spec);
  if (scripts.length === 0) return [];
  const traced = await withMarks(specWith(subject.spec), scripts, async (marked) => {
    const { exit, calls } = await withTrial(subject.backend, subject, (trial) => attempt(trial, marked.spec));
    const ran = marked.take();
    // A script that does something else as a copy is judged by its calls alone.
    return exit === clean.exit && calls.length === clean.calls.length && ran.size > 0 ? ran : undefined;
  });
  return placesOf(scripts, { calls: clean.calls, traced, stamp: subject.stamp });
}

export function writesMoreThanStamp({ subject, attempt: { calls } }: CleanRun): boolean {
  return calls.some((call) => call.effect === 'write' && !writesStamp(call, subject.stamp));
}
