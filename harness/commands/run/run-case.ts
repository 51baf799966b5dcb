import fs from 'node:fs';
import { idleSteering } from '../../attempt/control.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import { type Attempt, attempt, type AttemptOptions } from '../../attempt/attempt.ts';
import type { Backend } from '../../attempt/backend.ts';
import type { Path } from '../../../fakes/values/paths.ts';
import { type Trial, withTrial } from '../../attempt/trial.ts';
import { type Step, stepsOf, trialOf } from '../../case/steps.ts';
import { type Case, isScriptCase } from '../../case/case.ts';
import { checkExpectation } from '../../expect/expect.ts';
import type { Evidence, Failure } from '../../expect/failure.ts';
import { checkOptionalRules, withSpareStubs } from '../../expect/unused-rules.ts';

export interface CaseResult {
  status: 'passed' | 'failed' | 'skipped';
  /** Their paths start at the case. They belong to the last attempt, since a case stops at its first failing one. */
  failures: Failure[];
  attempts: Attempt[];
  /** The case could not be run as written. */
  isBadInput: boolean;
  durationMs: number;
}

export interface RunOptions extends Pick<AttemptOptions, 'keepFolder'> {
  backend: Backend;
}

export async function runCase(testCase: Case, options: RunOptions): Promise<CaseResult> {
  const startedAt = performance.now();
  const result = (rest: Partial<CaseResult>): CaseResult => ({
    status: rest.failures?.length ? 'failed' : 'passed',
    failures: [],
    attempts: [],
    isBadInput: false,
    durationMs: performance.now() - startedAt,
    ...rest,
  });
  if (testCase.spec.skip !== undefined) return result({ status: 'skipped' });
  const outcome = await runOnce(testCase, options);
  if (outcome.failures.length > 0 || !testCase.proofs?.length) return result(outcome);

  const { checkProof } = await import('../../edits/proof/red.ts');
  const failures = [];
  for (const proof of testCase.proofs)
    failures.push(...(await checkProof(proof, (copy) => runOnce(copy, { backend: options.backend }))));
  // The attempts of the run that passed would explain nothing about a proof.
  return result(failures.length > 0 ? { failures } : outcome);
}

/** Runs a case without its red proofs. */
export async function runOnce(
  testCase: Case,
  options: RunOptions,
): Promise<Pick<CaseResult, 'failures' | 'attempts' | 'isBadInput'>> {
  if (!isScriptCase(testCase)) {
    const { checkPins } = await import('../../expect/pins/pins.ts');
    return { failures: checkPins(testCase), attempts: [], isBadInput: false };
  }
  try {
    const { failures, attempts } = await runSteps(testCase, await stepsOf(testCase), options);
    return { failures, attempts, isBadInput: false };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { failures: [{ path: [], message: error.message, isInconclusive: true }], attempts: [], isBadInput: true };
  }
}

/** Runs attempts on one cluster, up to the first that fails its expectations. The evidence is that of the last. */
export function runSteps(
  testCase: Case,
  steps: Step[],
  { backend, keepFolder }: RunOptions,
): Promise<Pick<CaseResult, 'failures' | 'attempts'> & { evidence?: Evidence }> {
  return withTrial(backend, trialOf(testCase), async (trial) => {
    const attempts: Attempt[] = [];
    let evidence: Evidence | undefined;
    for (const [index, step] of steps.entries()) {
      const later = steps.slice(index + 1);
      const outcome = await attempt(trial, withSpareStubs(step, attempts, later), { keepFolder });
      outcome.problems = outcome.problems.filter(({ isPending }) => !isPending || later.length === 0);
      const states = [...attempts, outcome].flatMap(({ whole }) => [whole.before, whole.after]);
      if (later.length === 0) outcome.problems.push(...idleSteering(trial, states));
      evidence = { ...surroundingsOf(testCase, step, trial), attempt: outcome, earlier: [...attempts] };
      const unmet = checkExpectation({ ...step.expect, exit: step.expect?.exit ?? 0 }, evidence);
      attempts.push(outcome);
      const own = testCase.spec.attempts?.[index];
      const inAttempt: Path = own ? ['attempts', index] : [];
      const isInherited = ([key = '']: Path) => key in (testCase.spec.expect ?? {}) && !(key in (own?.expect ?? {}));
      const failures = [
        ...outcome.problems.map(({ message }) => ({ path: inAttempt, message, isInconclusive: true })),
        ...checkOptionalRules(step.spec, outcome),
        ...unmet.map((failure) => ({
          ...failure,
          path: [...(isInherited(failure.path) ? [] : inAttempt), 'expect', ...failure.path],
        })),
      ];
      if (failures.length > 0) return { failures, attempts, evidence };
    }
    return { failures: [], attempts, evidence };
  });
}

function surroundingsOf({ spec, stamp }: Case, step: Step, { volume }: Trial): Omit<Evidence, 'attempt' | 'earlier'> {
  const { attention, warningPattern } = spec;
  const paths = volume === undefined ? undefined : fs.readdirSync(volume, { recursive: true, encoding: 'utf8' });
  return { stamp, attention, warningPattern, script: step.spec.script, stubs: step.spec.stubs ?? [], paths };
}
