import type { Attempt } from '../../../attempt/attempt.ts';
import { compareClusters } from '../../../objects/compare.ts';
import { isRevision } from '../../../objects/helm-releases.ts';
import { referenceTo } from '../../../repro/checks.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { asInCleanRun, finished } from '../experiments/allowed-ends.ts';
import type { Probe, Verdict } from '../experiments/experiment.ts';
import { severityOfRepeat } from '../experiments/recovery.ts';

/** Runs the script again on its own result. */
export const rerun: Probe = ({ mix }) => [{ key: mix, what: 'the script', how: 'runs again on its own result', run }];

async function run(clean: CleanRun): Promise<Verdict | undefined> {
  const attempt = await clean.withCluster((script) => script().then(() => script()));
  const difference = clean.differenceOf(attempt.after);
  if (attempt.exit === 0 && difference.length === 0) return judgeSecrets(clean, attempt);
  const repro = [{ expect: finished(clean) }, { expect: { ...finished(clean), ...asInCleanRun(clean, difference) } }];
  const outcome = attempt.exit === 0 ? 'the state changes' : 'it fails';
  return { severity: severityOfRepeat(clean, attempt, difference), outcome, attempt, difference, repro };
}

/** Random values are masked, but a password that every run generates anew locks out whatever has read the last one. */
function judgeSecrets(clean: CleanRun, attempt: Attempt): Verdict | undefined {
  const secrets = compareClusters(attempt.before, attempt.after).filter(
    ({ object, fields }) =>
      object.kind === 'Secret' && !isRevision(object) && fields.some(({ path }) => path[0] === 'data'),
  );
  if (secrets.length === 0) return undefined;
  const untouched = secrets.map(({ object }) => referenceTo(object, attempt.types));
  const repro = [{ expect: finished(clean) }, { expect: { ...finished(clean), untouched } }];
  // The values are left out, since nothing would know them for secrets and mask them.
  const difference = secrets.map((change) => ({ ...change, fields: [] }));
  return { severity: 'warning', outcome: 'a Secret gets new values', attempt, difference, repro };
}
