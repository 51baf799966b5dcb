import { entries, type JsonObject } from '../../values/json.ts';
import { HelmError, prefixed, type Call, type Verb } from '../call.ts';
import { applyMethod, DEPLOY_FLAGS, labelsOf, orFail, warnOfRenamedFlags } from '../deploy.ts';
import { draft, suppliedValues, type Order } from '../draft.ts';
import { dryRunMode } from '../dry-run.ts';
import { checkHooks, runHooks } from '../hooks.ts';
import { withStatus, type Release } from '../release.ts';
import { keyOf, manifestObjects, resourcesOf } from '../resources.ts';
import { addRevision, isValidName, revisionsOf, saveRevision } from '../storage.ts';
import { summary } from '../summary.ts';
import { adoptable, sync, targetsOf } from '../sync.ts';
import { timestamp } from '../times.ts';
import { coalesce, computedValues } from '../values.ts';
import { waits, waitUntil } from '../wait.ts';
import { withHelmSession, UNMODELLED_CHART_FLAGS, type HelmSession } from '../helm-session.ts';
import { installRelease, type Manner } from './install.ts';

export const upgrade: Verb = {
  summary: 'Renders a local chart with your real helm, and takes the cluster from the last manifest to the new one',
  usage: '[RELEASE] [CHART]',
  arity: [2, 2],
  flags: {
    ...DEPLOY_FLAGS,
    both: `${DEPLOY_FLAGS.both} --cleanup-on-fail --history-max=int -i,--install --reset-then-reuse-values --reset-values --reuse-values`,
    4: `${DEPLOY_FLAGS[4]} --server-side=string`,
  },
  unmodelled: {
    ...UNMODELLED_CHART_FLAGS,
    both: `${UNMODELLED_CHART_FLAGS.both} --hide-secret -o,--output=string`,
    3: `${UNMODELLED_CHART_FLAGS[3]} --recreate-pods`,
  },
  effect: 'write',
  async run(call) {
    warnOfRenamedFlags(call);
    const manner = { shouldWait: waits(call), dryRun: dryRunMode(call) };
    const [name = '', chart = ''] = call.flags.args;
    if (call.flags.bool('install')) {
      if (!isValidName(name)) throw new HelmError(`release name is invalid: ${name}`);
      if ((revisionsOf(call, name).at(-1)?.info.status ?? 'uninstalled') === 'uninstalled') {
        call.stdout(`Release "${name}" does not exist. Installing it now.\n`);
        return installRelease(call, manner, true);
      }
    }
    const release = await withHelmSession(call, chart, async (session) => {
      const supplied = await suppliedValues(session);
      return prefixed('UPGRADE FAILED', () => upgradeRelease(call, session, supplied, manner));
    });
    call.stdout(`Release "${name}" has been upgraded. Happy Helming!\n${summary(call, release)}`);
  },
};

async function upgradeRelease(
  call: Call,
  session: HelmSession,
  supplied: JsonObject,
  manner: Manner,
): Promise<Release> {
  const { current, last } = startingPoint(call);
  const [{ name, namespace }, version] = [current, last.version + 1];
  const order = { name, revision: version, isUpgrade: true, ...valuesFor(call, current, supplied) };
  const { notes, crds, ...content } = await draft(call, session, order);
  const times = { first_deployed: current.info.first_deployed, last_deployed: timestamp(call.clock) };
  const info = { ...times, description: 'Preparing upgrade', status: 'pending-upgrade', notes };
  const pending = {
    name,
    info,
    ...content,
    version,
    namespace,
    apply_method: applyMethod(call, last),
    labels: labelsOf(call, last.labels),
  };

  const targets = targetsOf(call, pending);
  const originals = prefixed('unable to build kubernetes objects from current release manifest', () =>
    resourcesOf(call, manifestObjects(current.manifest)),
  );
  const known = new Set(originals.map(keyOf));
  const fresh = targets.filter((target) => !known.has(keyOf(target)));
  const adopted = prefixed(`${call.major === 3 ? 'Unable' : 'unable'} to continue with update`, () =>
    adoptable(call, pending, fresh),
  );
  const description = call.flags.string('description');
  if (manner.dryRun !== 'none') return withStatus(pending, 'pending-upgrade', description || 'Dry run complete');

  checkHooks(call, pending, 'upgrade');
  addRevision(call, pending);
  const done = await orFail(call, pending, 'Upgrade', async () => {
    const prepared = prefixed('pre-upgrade hooks failed', () => runHooks(call, pending, 'pre-upgrade'));
    sync(call, [...originals, ...adopted], targets, pending.apply_method === 'ssa');
    if (manner.shouldWait) await waitUntil(call, targets, 'ready');
    return prefixed('post-upgrade hooks failed', () => runHooks(call, prepared, 'post-upgrade'));
  });
  const deployed = withStatus(done, 'deployed', description || 'Upgrade complete');
  saveRevision(call, withStatus(current, 'superseded'));
  saveRevision(call, deployed);
  return deployed;
}

/** The revision that the cluster is taken to hold, and the last one, which may have failed. */
function startingPoint(call: Call): { current: Release; last: Release } {
  const [name = ''] = call.flags.args;
  if (!isValidName(name)) throw new HelmError(`release name is invalid: ${name}`);
  const revisions = revisionsOf(call, name);
  const last = revisions.at(-1);
  if (last?.info.status.startsWith('pending-'))
    throw new HelmError('another operation (install/upgrade/rollback) is in progress');
  const canResume = last?.info.status === 'failed' || last?.info.status === 'superseded';
  const current = revisions.findLast(({ info }) => info.status === 'deployed') ?? (canResume ? last : undefined);
  if (!last || !current) throw new HelmError(`"${name}" has no deployed releases`);
  return { current, last };
}

/** With no flag about it, helm keeps the old values only when the call supplies none at all. */
function valuesFor({ flags, major }: Call, current: Release, supplied: JsonObject): Pick<Order, 'config' | 'defaults'> {
  const old = current.config ?? {};
  if (flags.bool('reset-values')) return { config: supplied };
  if (flags.bool('reuse-values')) return { config: coalesce(supplied, old), defaults: computedValues(current, major) };
  if (flags.bool('reset-then-reuse-values')) return { config: coalesce(supplied, old) };
  return { config: entries(supplied).length === 0 ? old : supplied };
}
