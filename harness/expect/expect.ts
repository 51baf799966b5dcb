import { InputError } from '../../fakes/values/errors.ts';
import { attentionEntries, findStamp, mentions, stampedVersion, warningLines } from '../objects/stamp.ts';
import type { Expectation, ListCheck } from '../case/schema-expect.ts';
import { checkCalls, matchesExit } from './calls.ts';
import { checkEntries } from './entries.ts';
import { neverExisted } from './existence.ts';
import { cannotFail, type Evidence, type Failure, mismatch, shown } from './failure.ts';
import { checkNamed } from './named.ts';
import { checkChanged, checkCount, checkObjects, checkUntouched } from './objects.ts';
import { checkText } from './text.ts';

type Checks = {
  [Key in keyof Required<Expectation>]: (expected: NonNullable<Expectation[Key]>, evidence: Evidence) => Failure[];
};

const CHECKS: Checks = {
  exit: (exit, { attempt }) =>
    exit === 'any' || matchesExit(exit, attempt.exit)
      ? []
      : [mismatch([], 'the exit code is not as expected', String(exit), String(attempt.exit))],
  stdout: (check, { attempt }) => checkText(check, attempt.stdout, 'stdout'),
  stderr: (check, { attempt }) => checkText(check, attempt.stderr, 'stderr'),
  output: (check, { attempt }) => checkText(check, attempt.stdout + attempt.stderr, 'the output'),
  warnings: (check, evidence) =>
    checkLines(check, 'warning', warningLines(evidence.attempt, evidence.warningPattern), evidence),
  stamp: checkStamp,
  attention: checkAttention,
  calls: checkCalls,
  objects: checkObjects,
  untouched: checkUntouched,
  changed: checkChanged,
  named: checkNamed,
  count: checkCount,
  files: checkFiles,
  anyOf: checkAnyOf,
};

/** Everything in an expectation that does not hold. */
export function checkExpectation(expectation: Expectation, evidence: Evidence): Failure[] {
  return (Object.keys(CHECKS) as (keyof Expectation)[]).flatMap((key) => {
    const expected = expectation[key];
    const failures = expected === undefined ? [] : check(key, expected, evidence);
    return failures.map((failure) => ({ ...failure, path: [key, ...failure.path] }));
  });
}

function check<Key extends keyof Expectation>(
  key: Key,
  expected: NonNullable<Expectation[Key]>,
  evidence: Evidence,
): Failure[] {
  try {
    return CHECKS[key](expected, evidence);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [{ path: [], message: error.message, isInconclusive: true }];
  }
}

/** One outcome must hold. A check that cannot fail is reported even if another outcome holds. */
function checkAnyOf(outcomes: Expectation[], evidence: Evidence): Failure[] {
  const unmet = outcomes.map((outcome, i) =>
    checkExpectation(outcome, evidence).map((failure) => ({
      ...failure,
      path: [i, ...failure.path],
      message: `outcome ${i + 1} of ${outcomes.length}: ${failure.message}`,
    })),
  );
  const isMet = unmet.some((failures) => failures.length === 0);
  return unmet.flat().filter(({ isInconclusive }) => isInconclusive || !isMet);
}

function checkStamp(expected: string, { attempt, stamp }: Evidence): Failure[] {
  if (stamp === undefined) throw new InputError('say where the stamp is, with `stamp: configmap/NAMESPACE/NAME`');
  const actual = stampedVersion(attempt.after, stamp);
  const wanted = expected === 'none' ? undefined : expected;
  return actual === wanted ? [] : [mismatch([], 'the stamp is not as expected', shown(wanted), shown(actual))];
}

function checkAttention(check: ListCheck<string>, evidence: Evidence): Failure[] {
  const { attempt, stamp, attention } = evidence;
  if (stamp === undefined || attention === undefined)
    throw new InputError('needs-attention entries need `stamp` and `attention`');
  const isNegative = !check.includes && !check.exactly?.length;
  const why =
    isNegative && !findStamp(attempt.after, stamp) && neverExisted(`cm/${stamp.namespace}/${stamp.name}`, evidence);
  return why
    ? [cannotFail([], why)]
    : checkLines(check, 'needs-attention entry', attentionEntries(attempt.after, stamp, attention), evidence);
}

function checkLines(
  check: ListCheck<string>,
  noun: string,
  items: string[],
  { attempt, earlier }: Evidence,
): Failure[] {
  const objects = [...earlier, attempt].flatMap(({ before, after }) => (check.excludes ? [...before, ...after] : []));
  const isUnknownObject = (phrase: string) =>
    /^[a-z0-9-]+\/[a-z0-9.-]+$/.test(phrase) &&
    !objects.some(({ metadata }) => `${metadata.namespace}/${metadata.name}` === phrase) &&
    !items.some((item) => mentions(item, phrase));
  return [
    ...(check.excludes ?? [])
      .filter(isUnknownObject)
      .map((phrase) => cannotFail(['excludes'], `${phrase} never existed`)),
    ...checkEntries(check, { noun, items, matches: mentions, show: String }),
  ];
}

function checkFiles(expected: NonNullable<Expectation['files']>, { attempt }: Evidence): Failure[] {
  return Object.entries(expected).flatMap(([name, check]) => {
    const text = attempt.files.get(name.replace(/^\.\//, ''));
    const [wanted, actual] = [check === 'absent' ? check : 'present', text === undefined ? 'absent' : 'present'];
    if (/^(\/|\.\.\/|\$)/.test(name)) return [cannotFail([name], 'a file is named by its path inside $SEATRIAL_FILES')];
    if (wanted !== actual) return [mismatch([name], `the file ${name} is ${actual}`, wanted, actual)];
    return typeof check === 'string'
      ? []
      : checkText(check, text ?? '', name).map((failure) => ({ ...failure, path: [name] }));
  });
}
