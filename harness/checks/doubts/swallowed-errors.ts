import { objectsBehind } from '../../../fakes/controllers/cause.ts';
import { linesOf } from '../../../fakes/values/lines.ts';
import { counted } from '../../../fakes/values/text.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import type { HookRun } from '../../attempt/hooks/hook-run.ts';
import { scriptErrorIn } from '../../attempt/process/script-errors.ts';
import { warningLines } from '../../objects/stamp.ts';
import { hookText } from '../../timeline/wording.ts';
import { type Doubt, doubtCheck, type Reason, type Setting } from '../check.ts';
import { entriesIn } from '../notices/attention.ts';

const REASONS: Reason[] = [
  [
    'A script exits 0 after an error of the shell or of jq.',
    'Stop on the error. For jq, a warning about each error is enough.',
  ],
];

export const swallowedErrors = doubtCheck('swallowed-errors', REASONS, ({ attempts }, setting) =>
  attempts.flatMap((attempt) => [
    ...swallowedErrorsOf(attempt, setting),
    ...attempt.hookRuns.flatMap((run) => (run.obstacle ? [] : swallowedErrorsOf(attempt, setting, run))),
  ]),
);

/**
 * The errors that a script printed before it exited 0. `set -e` misses them in `for x in $(…)`, in `<(…)` and in a
 * condition, and the script then skips its work.
 */
export function swallowedErrorsOf(attempt: Attempt, setting: Setting, hook?: HookRun): Doubt[] {
  const run = hook ?? attempt;
  if (run.exit !== 0) return [];
  const errors = new Map<'jq' | 'shell', { first: string; count: number }>();
  for (const text of [run.stderr, run.stdout])
    for (const line of linesOf(text)) {
      const kind = scriptErrorIn(line);
      if (kind === undefined) continue;
      const source = kind === 'jq' ? kind : 'shell';
      const { first = line, count = 0 } = errors.get(source) ?? {};
      errors.set(source, { first, count: count + 1 });
    }
  return [...errors].map(([source, { first, count }]) => {
    const known = new Set(entriesIn(attempt.before, setting));
    const entries = entriesIn(attempt.after, setting).filter((entry) => !known.has(entry));
    // A script may let jq fail on an odd release, say so, and go on.
    const isReported = source === 'jq' && warningLines(run, setting.warningPattern).length + entries.length >= count;
    return {
      ...(isReported ? { type: 'warning' as const } : { mend: 'mend the error, or make the script stop on it' }),
      message: `${hook ? hookText(hook.cause) : 'it'} went on after an error: ${first}`,
      details: count > 1 ? [`and ${counted(count - 1, 'more error')}`] : [],
      objects: objectsBehind(hook?.cause).slice(0, 1),
      attempt,
    };
  });
}
