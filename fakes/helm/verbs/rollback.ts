import { HelmError, prefixed, type Call, type Verb } from '../call.ts';
import { applyMethod, orFail, warnOfRenamedFlags } from '../deploy.ts';
import { dryRunMode } from '../dry-run.ts';
import { checkHooks, runHooks } from '../hooks.ts';
import { withStatus, type Release } from '../release.ts';
import { manifestObjects, resourcesOf } from '../resources.ts';
import { addRevision, isValidName, NOT_FOUND, revisionsOf, saveRevision, userLabels } from '../storage.ts';
import { sync, targetsOf } from '../sync.ts';
import { timestamp } from '../times.ts';
import { waits, waitUntil } from '../wait.ts';

export const rollback: Verb = {
  summary: 'Applies the manifest of an earlier revision, as a new revision',
  usage: '<RELEASE> [REVISION]',
  arity: [1, Infinity],
  flags: {
    both: '--cleanup-on-fail --force --history-max=int --no-hooks --timeout=duration --wait-for-jobs',
    3: '--dry-run --wait',
    4: '--dry-run[=unset] --force-conflicts --force-replace --server-side=string --wait[=watcher]',
  },
  unmodelled: { 3: '--recreate-pods' },
  effect: 'write',
  async run(call) {
    warnOfRenamedFlags(call);
    const [shouldWait, isReal] = [waits(call), dryRunMode(call) === 'none'];
    const { current, next } = plan(call);
    if (isReal) await perform(call, current, next, shouldWait);
    call.stdout('Rollback was a success! Happy Helming!\n');
  },
};

function plan(call: Call): { current: Release; next: Release } {
  const [name = '', wanted = '0'] = call.flags.args;
  if (!/^[-+]?\d+$/.test(wanted)) {
    throw new HelmError(`could not convert revision to a number: strconv.Atoi: parsing "${wanted}": invalid syntax`);
  }
  if (!isValidName(name)) throw new HelmError(`prepareRollback: Release name is invalid: ${name}`);
  if (Number(wanted) < 0) throw new HelmError('invalid release revision');
  const revisions = revisionsOf(call, name);
  const current = revisions.at(-1);
  if (current === undefined) throw new HelmError(NOT_FOUND);
  const version = Number(wanted) || current.version - 1;
  const earlier = revisions.find((revision) => revision.version === version);
  if (earlier === undefined) throw new HelmError(`release has no ${version} version`);
  const info = {
    first_deployed: current.info.first_deployed,
    last_deployed: timestamp(call.clock),
    description: `Rollback to ${version}`,
    status: 'pending-rollback',
    notes: earlier.info.notes,
  };
  const next = {
    ...earlier,
    info,
    version: current.version + 1,
    apply_method: applyMethod(call, earlier),
    labels: userLabels(earlier),
  };
  return { current, next };
}

async function perform(call: Call, current: Release, next: Release, shouldWait: boolean): Promise<void> {
  checkHooks(call, next, 'rollback');
  addRevision(call, next);
  const building = (which: string) => `unable to build kubernetes objects from ${which} release manifest`;
  const originals = prefixed(building('current'), () => resourcesOf(call, manifestObjects(current.manifest)));
  const targets = prefixed(building('new'), () => targetsOf(call, next));
  const prepared = runHooks(call, next, 'pre-rollback');
  const applied = await orFail(call, prepared, 'Rollback', async () => {
    try {
      sync(call, originals, targets, next.apply_method === 'ssa');
    } catch (error) {
      saveRevision(call, withStatus(current, 'superseded'));
      throw error;
    }
    if (shouldWait) await waitUntil(call, targets, 'ready');
    return prepared;
  });
  const done = runHooks(call, applied, 'post-rollback');
  for (const revision of revisionsOf(call, next.name)) {
    if (revision.info.status === 'deployed') saveRevision(call, withStatus(revision, 'superseded'));
  }
  saveRevision(call, withStatus(done, 'deployed'));
}
