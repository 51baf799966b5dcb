import { isClusterCommand } from '../../attempt/call.ts';
import type { Fault } from '../../attempt/spec.ts';
import type { CleanRun } from '../clean-run.ts';
import { type DistinctCall, distinctCalls } from '../distinct-calls.ts';
import type { Probe, Verdict } from '../experiment.ts';
import { finished } from '../outcomes.ts';
import { judgeRetry, recoveryCase } from '../recovery.ts';
import { onState } from '../script-run.ts';

const NO_WEBHOOK = 'Post "https://webhook.system.svc:443/?timeout=10s": service "webhook" not found';

/** Fails each call once, in each way that it can fail. */
export const fault: Probe = (sample) =>
  distinctCalls(sample).flatMap(({ key, at, site, ...about }) =>
    failuresOf(about).map(([how, failure]) => ({
      ...about,
      key: `${sample.mix} ${key} ${how}`,
      how,
      run: (clean) => run(clean, { ...at, ...failure }, site),
    })),
  );

function failuresOf({ call }: Pick<DistinctCall, 'call'>): [string, Omit<Fault, 'call'>][] {
  const isWrite = call.effect === 'write';
  const outage = isWrite
    ? `Internal error occurred: failed calling webhook "validate.example.com": failed to call webhook: ${NO_WEBHOOK}`
    : `conversion webhook failed: ${NO_WEBHOOK}`;
  const prefix = call.command === 'helm' ? 'Error' : `Error from server${isWrite ? ' (InternalError)' : ''}`;
  const failures: [string, Omit<Fault, 'call'>][] = [
    ['fails with a transient error', { error: 'unavailable' }],
    ['fails with an error that says "not found"', { message: `${prefix}: ${outage}` }],
    ['is applied but its reply is lost', { error: 'reply-lost' }],
  ];
  return failures.slice(0, isWrite ? 3 : isClusterCommand(call.command) ? 2 : 1);
}

function run(clean: CleanRun, failure: Fault, site: string): Promise<Verdict | undefined> {
  return onState(clean, clean.state, async (script) => {
    const attempt = await script({ faults: [failure] });
    const difference = clean.differenceOf(attempt.after);
    const isStamped = clean.isStamped(attempt);
    if (isStamped && difference.length === 0) return undefined;
    const retried = judgeRetry(clean, failure, await script());
    const found = { cause: site, attempt, difference };
    if (isStamped) {
      const claim = clean.stamp ? (attempt.exit === 0 ? 'exits 0 and stamps' : 'fails, but has stamped') : 'exits 0';
      // No runner would retry now, so the case asks for a retry only if one already works.
      const repro = recoveryCase(clean, failure, difference, retried === undefined);
      return {
        ...found,
        severity: 'error',
        outcome: `the script ${claim} with a state unlike that of a clean run`,
        repro,
      };
    }
    if (retried || attempt.exit !== 0) return retried;
    const repro = recoveryCase(clean, failure, difference, true);
    const [first, second] = repro.attempts;
    const anyOf = [{ exit: 'nonzero' as const }, finished(clean)];
    const attempts = [{ ...first, expect: { exit: 'any' as const, anyOf } }, ...(second ? [second] : [])];
    const outcome = 'the script exits 0 with the stamp held back';
    return { attempt, difference, severity: 'warning', outcome, repro: { ...repro, attempts } };
  });
}
