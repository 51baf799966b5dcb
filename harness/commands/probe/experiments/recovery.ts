import type { Attempt } from '../../../attempt/attempt.ts';
import type { Change } from '../../../objects/compare.ts';
import type { Fault } from '../../../attempt/spec.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import type { Repro, Verdict } from './experiment.ts';
import { anyOf, finished, stamped, stopped, workDone } from './allowed-ends.ts';

/** The verdict on a second attempt, after a fault in the first, unless it ends as the clean run does. */
export function judgeRetry(clean: CleanRun, fault: Fault, retry: Attempt): Verdict | undefined {
  const difference = clean.differenceOf(retry.after);
  if (retry.exit === 0 && difference.length === 0) return undefined;
  return {
    severity: 'error',
    outcome: retry.exit === 0 ? 'a retry does not reach the state of a clean run' : 'a retry fails',
    attempt: retry,
    difference,
    repro: recoveryCase(clean, fault, difference, true),
  };
}

/** After a fault, a script may stop, or get past it and do all its work. The call itself may be gone. */
export function recoveryCase(clean: CleanRun, fault: Fault, difference: Change[], isRetried: boolean): Repro {
  const work = workDone(clean, difference);
  const first = {
    faults: [{ ...fault, optional: true }],
    expect: anyOf(...stopped(clean), { ...stamped(clean), ...work }),
  };
  // What is expected of the first attempt's changes says nothing about the second's.
  const { changed, ...result } = work;
  return { state: clean.state, attempts: isRetried ? [first, { expect: { ...finished(clean), ...result } }] : [first] };
}
