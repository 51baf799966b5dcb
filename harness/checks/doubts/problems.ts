import { groupBy } from '../../../fakes/values/groups.ts';
import { counted } from '../../../fakes/values/text.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import type { Problem } from '../../attempt/problem.ts';
import { type Doubt, doubtCheck, type Reason } from '../check.ts';

const MENDS: Record<Problem['kind'], string> = {
  'not-modelled': 'answer the call with a stub, or run it with --backend real',
  'missing-tool': 'install the program, or answer it with a stub',
  timeout: 'raise `timeout` or --timeout, if the script is only slow',
  'call-budget': 'raise the limit, or end the loop',
  'output-limit': 'make the script print less',
  unfired: 'correct the entry, or remove it',
  reaction: 'correct the reaction',
  'no-watch': 'let the account list and watch that type',
};

const REASONS: Reason[] = [
  ['A call is not modelled, or its program is missing.', 'Add a stub, or use `--backend real`.'],
  ['A script reaches its limit of time, calls or output.', 'Raise the limit, or end the loop.'],
  ['A fault, a reaction or a `stalled` entry never acts.', 'Correct it.'],
  ['A script waits without the right to `watch`.', 'Give its account that right.'],
];

/** Why a run of a script cannot count, such as a call that is not modelled. */
export const problems = doubtCheck('problems', REASONS, ({ attempts }) =>
  attempts.flatMap((attempt) =>
    problemDoubts(
      [attempt, ...attempt.hookRuns].flatMap((run) => run.problems),
      attempt,
    ),
  ),
);

export function problemDoubts(all: Problem[], attempt?: Attempt): Doubt[] {
  return groupBy(all, ({ feature, message }) => feature ?? message).map(([{ kind, message }, ...alike]) => {
    const details = alike.length > 0 ? [`and ${counted(alike.length, 'more call')}`] : [];
    return { message, details, mend: MENDS[kind], objects: [], attempt };
  });
}
