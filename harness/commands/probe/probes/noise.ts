import { isClusterCommand } from '../../../attempt/calls/call.ts';
import type { Fault } from '../../../attempt/spec.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { distinctCalls } from '../sample/distinct-calls.ts';
import { HELD_BACK, type Probe, type Verdict } from '../experiments/experiment.ts';
import { finished, restored } from '../experiments/allowed-ends.ts';
import { runOnce } from '../clean-run/run-script.ts';

const WARNING = 'Warning: this version of the API is deprecated, and will be removed in a future release';

/** Adds a warning on stderr to each call that succeeds. */
export const noise: Probe = (sample) =>
  distinctCalls(sample)
    .filter(({ call }) => call.exit === 0 && isClusterCommand(call.command))
    .map(({ key, at, site, ...about }) => ({
      ...about,
      key: `${sample.mix} ${key}`,
      how: 'succeeds with a warning on stderr',
      run: (clean) => run(clean, { ...at, warning: WARNING }, site),
    }));

async function run(clean: CleanRun, fault: Fault, cause: string): Promise<Verdict | undefined> {
  const attempt = await runOnce(clean, clean.state, { faults: [fault] });
  const difference = clean.differenceOf(attempt.after);
  if (attempt.exit === 0 && difference.length === 0) return undefined;
  const expect = { ...finished(clean), ...restored(clean, difference) };
  const repro = { state: clean.state, attempts: [{ faults: [{ ...fault, optional: true }], expect }] };
  const found = { cause, attempt, difference, repro };
  if (attempt.exit !== 0) return { ...found, severity: 'error', outcome: 'the script fails' };
  return clean.isStamped(attempt)
    ? { ...found, severity: 'error', outcome: 'the script ends with a state unlike that of a clean run' }
    : { ...found, ...HELD_BACK };
}
