import { equal, type Json } from '../../fakes/cluster/value.ts';
import { attempt } from '../attempt/attempt.ts';
import type { Backend } from '../attempt/backend.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import { type TrialSpec, withTrial } from '../attempt/trial.ts';
import { type Case, type Step, stepsOf, trialOf } from '../case/case.ts';
import { shownPath } from '../case/read-file.ts';
import { acceptancesOf } from './acceptance.ts';
import type { Subject } from './subject.ts';

/** One subject for each script that a case runs, on the state that the script first meets. */
export async function subjectsOf(testCase: Case, backend: Backend): Promise<Subject[]> {
  const { stamp, spec } = testCase;
  const steps = await stepsOf(testCase);
  const subjects: Subject[] = [];
  for (const [index, step] of steps.entries()) {
    const earlier = steps.slice(0, index);
    if (earlier.some((other) => equal(invocation(other), invocation(step)))) continue;
    const origin = `${testCase.locate([])} (${testCase.name})`;
    subjects.push({
      ...(await trialAfter(trialOf(testCase), earlier, backend)),
      script: scriptName(step.spec, origin),
      origin,
      spec: {
        ...step.spec,
        faults: undefined,
        // A probe may well keep the script from the call that sets one off.
        reactions: step.spec.reactions?.map((reaction) => ({ ...reaction, optional: true })),
      },
      stamp,
      attention: spec.attention,
      warningPattern: spec.warningPattern,
      accept: acceptancesOf(testCase),
      mayFail: (step.expect?.exit ?? 0) !== 0,
      backend,
    });
  }
  return subjects;
}

function invocation({ spec: { script, args, env } }: Step): Json {
  return { script, args, env };
}

async function trialAfter(start: TrialSpec, steps: Step[], backend: Backend): Promise<TrialSpec> {
  if (steps.length === 0) return start;
  return withTrial(backend, start, async (trial) => {
    let reached = start;
    for (const { spec } of steps) {
      const { after, files } = await attempt(trial, spec);
      reached = { ...start, state: after, files: start.files && Object.fromEntries(files) };
    }
    return reached;
  });
}

function scriptName({ script }: AttemptSpec, origin: string): string {
  if ('path' in script) return shownPath(script.path);
  return 'command' in script ? script.command.join(' ') : `the script of ${origin}`;
}
