import { lastLines } from '../../fakes/values/lines.ts';
import { isUpgrade } from '../upgrade/outcome.ts';
import { type Check, INCONCLUSIVE } from './check.ts';

// `rehearse` finds these itself, as it reads its input and runs the migrations.

export const badInput: Check = {
  type: 'input',
  severity: 'error',
  title: 'Bad input',
  summary: 'A file cannot be read, or a filter or an acceptance matches nothing. The exit code is 2.',
  advice: 'Correct what the message names.',
};

export const failure: Check = {
  type: 'failure',
  severity: 'error',
  title: 'Failure',
  summary: 'A migration fails, does not stamp, is missing, or is skipped by the runner.',
  advice: 'Read its last lines, and run the case that was saved.',
};

export const culprit: Check = {
  type: 'culprit',
  severity: 'error',
  title: 'Culprits',
  label: 'Aborts a migration',
  summary: 'This object makes a migration fail.',
  advice: 'Make the migration handle the object, or report it.',
};

export const skippedWork: Check = {
  ...INCONCLUSIVE,
  reasons: [
    ['A file such as `7.py` or `v7.sh` looks like a migration that is due.', 'Rename it, or move it away.'],
    ['The stamp is past the last migration or `--to`, or `--from` leaves nothing to run.', 'Check those flags.'],
    ['Nothing shows that the runner or the command did its work.', 'Give `--stamp`, and the `--env` that it needs.'],
    ['With `--fail-on attention`, the scripts write another annotation.', 'Correct `--attention`.'],
  ],
};

export const retry: Check = {
  type: 'retry',
  severity: 'notice',
  title: 'Retries',
  summary: 'A failed migration was retried.',
};

/** A migration that fails only when it runs again, beside a Flux that reacts at once. */
export const racesWithFlux: Check = {
  ...failure,
  name: 'races-with-flux',
  clause: () => ['a migration fails if Flux is quick'],
  run: ({ attempts }) =>
    attempts.filter(isUpgrade).flatMap(({ prompt: { failed } = {} }) => {
      const title = failed?.name ? `migration ${failed.name}` : 'a script';
      const mend = 'suspend the release before the migration changes it, and resume it at the end';
      const message = failed && [`${title} exits ${failed.exit}`, ...lastLines(failed.stderr, 1)].join(': ');
      return message ? [{ message, mend, objects: [] }] : [];
    }),
};
