import { distinct } from '../../../../fakes/values/groups.ts';
import { linesOf } from '../../../../fakes/values/lines.ts';
import { scriptErrorIn } from '../../../attempt/process/script-errors.ts';
import { warningLines } from '../../../objects/stamp.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { finished } from '../experiments/allowed-ends.ts';
import type { Probe } from '../experiments/experiment.ts';

/** What reports and `accept` call the findings of the clean run itself. `--only` does not leave them out. */
export const CLEAN = 'clean';
/** What a shell also says of a correct script, if a made-up object lacks a field. */
const OF_EMPTY_VALUE =
  /expected$|Illegal number|too many arguments|ambiguous redirect|\[: [-=!]\S*: unexpected operator/;

/** Finds each error of the shell or jq that the clean run prints and then goes on after. */
export const shellErrors: Probe = ({ clean }) =>
  errorsIn(clean).map((error) => ({
    key: error,
    what: 'nothing',
    how: 'is done to it',
    doubt:
      OF_EMPTY_VALUE.test(error) || scriptErrorIn(error) === 'jq'
        ? 'a drafted value may be unlike a real one'
        : undefined,
    run(start) {
      const repro = [{ expect: { ...finished(start), output: { excludes: error.replace(/^.*?\d+: /, '') } } }];
      const outcome = `the script goes on after an error: ${error}`;
      const verdict = { severity: 'error' as const, outcome, attempt: start.attempt, difference: [], repro };
      return Promise.resolve(errorsIn(start).includes(error) ? verdict : undefined);
    },
  }));

/** One error for each line of the script. A script may let jq fail on an odd release, and say so. */
export function errorsIn(clean: CleanRun): string[] {
  const { stdout, stderr, before, after } = clean.attempt;
  const isReported =
    warningLines(clean.attempt, clean.subject.warningPattern).length > 0 ||
    clean.entries(after).length > clean.entries(before).length;
  const errors = [...linesOf(stderr), ...linesOf(stdout)]
    .filter((line) => scriptErrorIn(line) && !(isReported && scriptErrorIn(line) === 'jq'))
    .map((line) => line.replace(/^\S*\/(?=[^/\s]+: )/, ''));
  return distinct(errors, (line) => /^.*?\d+[:)]/.exec(line)?.[0].replace(/<stdin>:\d+/, '') ?? line);
}
