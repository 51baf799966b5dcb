import { InputError } from '../../../fakes/values/errors.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import type { Case } from '../../case/case.ts';
import { stepsOf } from '../../case/steps.ts';
import type { Failure } from '../../expect/failure.ts';
import { type RunOptions, runSteps } from '../../expect/run-steps.ts';

export interface CaseResult {
  status: 'passed' | 'failed' | 'skipped';
  /** Their paths start at the case. They belong to the last attempt, since a case stops at its first failing one. */
  failures: Failure[];
  attempts: Attempt[];
  /** The case could not be run as written. */
  isBadInput: boolean;
  durationMs: number;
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
  if (testCase.spec.pins) {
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
