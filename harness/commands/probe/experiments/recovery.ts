import type { Attempt } from '../../../attempt/attempt.ts';
import type { Fault } from '../../../attempt/spec.ts';
import type { Change } from '../../../objects/compare.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { anyOf, finished, stamped, stopped, workDone } from './allowed-ends.ts';
import type { Repro, Severity, Verdict } from './experiment.ts';
import { saysMissing } from './routine-lines.ts';

/** Judges the attempt that follows one with a fault. It passes if it ends like the clean run. */
export function judgeRetry(clean: CleanRun, fault: Fault, retry: Attempt): Verdict | undefined {
  const difference = clean.differenceOf(retry.after);
  if (retry.exit === 0 && difference.length === 0) return undefined;
  const outcome = retry.exit === 0 ? 'a retry does not reach the state of a clean run' : 'a retry fails';
  const repro = recoveryCase(clean, fault, difference, true);
  return { severity: severityOfRepeat(clean, retry, difference), outcome, attempt: retry, difference, repro };
}

/** Allows a script to stop at the fault, or to do all its work. The fault is optional, as a fix may remove the call. */
export function recoveryCase(clean: CleanRun, fault: Fault, difference: Change[], isRetried: boolean): Repro {
  const work = workDone(clean, difference);
  const expect = anyOf(...stopped(clean), { ...stamped(clean), ...work });
  const first = { faults: [{ ...fault, optional: true }], expect };
  // `changed` is about one attempt, so it is not expected of the retry.
  const { changed, ...result } = work;
  return isRetried ? [first, { expect: { ...finished(clean), ...result } }] : [first];
}

/**
 * A script that is run by hand may stop on what it has removed itself, once all its work is done. A Job would never
 * finish, so that is allowed only of a command that came with no state and has no stamp.
 */
export function severityOfRepeat(clean: CleanRun, attempt: Attempt, difference: Change[]): Severity {
  const isByHand = clean.subject.drafted && !clean.subject.origin && !clean.stamp;
  return isByHand && difference.length === 0 && saysMissing(attempt, clean) ? 'warning' : 'error';
}
