import type { CleanRun } from '../clean-run/clean-run.ts';
import type { Probe, Verdict } from '../experiments/experiment.ts';
import { finished, asInCleanRun } from '../experiments/allowed-ends.ts';

/** Runs the script again on its own result. */
export const rerun: Probe = ({ mix }) => [{ key: mix, what: 'the script', how: 'runs again on its own result', run }];

async function run(clean: CleanRun): Promise<Verdict | undefined> {
  const attempt = await clean.withCluster((script) => script().then(() => script()));
  const difference = clean.differenceOf(attempt.after);
  if (attempt.exit === 0 && difference.length === 0) return undefined;
  const attempts = [
    { expect: finished(clean) },
    { expect: { ...finished(clean), ...asInCleanRun(clean, difference) } },
  ];
  const outcome = attempt.exit === 0 ? 'the state changes' : 'it fails';
  return { severity: 'error', outcome, attempt, difference, repro: { state: clean.state, attempts } };
}
