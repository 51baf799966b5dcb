import { unless } from '../../values/errors.ts';
import { HelmError, log, prefixed, type Call, type Verb } from '../call.ts';
import { applyMethod, DEPLOY_FLAGS, labelsOf, orFail, warnOfRenamedFlags } from '../deploy.ts';
import { draft, suppliedValues } from '../draft.ts';
import { dryRunMode } from '../dry-run.ts';
import { checkHooks, runHooks } from '../hooks.ts';
import { withStatus, type Release } from '../release.ts';
import { manifestObjects, resourcesOf } from '../resources.ts';
import { addRevision, isValidName, revisionsOf, saveRevision } from '../storage.ts';
import { summary } from '../summary.ts';
import { adoptable, create, createAll, sync, targetsOf } from '../sync.ts';
import { timestamp } from '../times.ts';
import { waits, waitUntil } from '../wait.ts';
import { withHelmSession, UNMODELLED_CHART_FLAGS, type HelmSession } from '../helm-session.ts';

const NAME_RULE =
  'invalid release name, must match regex ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$ and the length must not be longer than 53';

export interface Manner {
  dryRun: 'none' | 'client' | 'server';
  shouldWait: boolean;
}

export const install: Verb = {
  summary: 'Renders a local chart with your real helm, creates its objects and stores the release',
  usage: '[NAME] [CHART]',
  arity: [1, Infinity],
  flags: { ...DEPLOY_FLAGS, both: `${DEPLOY_FLAGS.both} --replace`, 4: `${DEPLOY_FLAGS[4]} --server-side` },
  unmodelled: {
    ...UNMODELLED_CHART_FLAGS,
    both: `${UNMODELLED_CHART_FLAGS.both} -g,--generate-name --name-template=string --hide-secret -o,--output=string`,
  },
  effect: 'write',
  async run(call) {
    warnOfRenamedFlags(call);
    const manner = { shouldWait: waits(call), dryRun: dryRunMode(call) };
    await prefixed('INSTALLATION FAILED', () => {
      const [, chart, ...surplus] = call.flags.args;
      if (chart === undefined) throw new HelmError('must either provide a name or specify --generate-name');
      if (surplus.length > 0)
        throw new HelmError(`expected at most two arguments, unexpected arguments: ${surplus.join(', ')}`);
      return installRelease(call, manner, call.flags.bool('replace'));
    });
  },
};

export async function installRelease(call: Call, manner: Manner, mayReplace: boolean): Promise<void> {
  const [name = '', chart = ''] = call.flags.args;
  const release = await withHelmSession(call, chart, (session) => {
    checkName(call, name, manner, mayReplace);
    return render(call, session, name, manner);
  });
  const targets = isOffline(call, manner)
    ? []
    : prefixed('unable to build kubernetes objects from release manifest', () => targetsOf(call, release));
  const adopted = prefixed(`${call.major === 3 ? 'Unable' : 'unable'} to continue with install`, () =>
    adoptable(call, release, targets),
  );
  if (manner.dryRun !== 'none')
    return call.stdout(summary(call, withStatus(release, 'pending-install', 'Dry run complete')));

  checkHooks(call, release, 'install');
  const isServerSide = release.apply_method === 'ssa';
  if (call.flags.bool('create-namespace')) {
    const metadata = { name: call.namespace, labels: { name: call.namespace } };
    createIfAbsent(call, JSON.stringify({ apiVersion: 'v1', kind: 'Namespace', metadata }), isServerSide);
  }
  const last = revisionsOf(call, name).at(-1);
  if (last && last.info.status !== 'failed')
    saveRevision(call, withStatus(last, 'superseded', 'superseded by new release'));
  const pending = { ...release, version: (last?.version ?? 0) + 1 };
  addRevision(call, pending);
  const done = await orFail(call, pending, 'Release', async () => {
    const prepared = prefixed('failed pre-install', () => runHooks(call, pending, 'pre-install'));
    if (adopted.length > 0) sync(call, adopted, targets, isServerSide);
    else createAll(call, targets, isServerSide);
    if (manner.shouldWait) await waitUntil(call, targets, 'ready');
    return prefixed('failed post-install', () => runHooks(call, prepared, 'post-install'));
  });
  const deployed = withStatus(done, 'deployed', call.flags.string('description') || 'Install complete');
  saveRevision(call, deployed);
  call.stdout(summary(call, deployed));
}

function checkName(call: Call, name: string, { dryRun }: Manner, mayReplace: boolean): void {
  const refuse = (error: string) => {
    log(call, 'ERROR', 'release name check failed', { error });
    throw new HelmError(call.major === 3 ? error.replace('reuse', 're-use') : `release name check failed: ${error}`);
  };
  if (!isValidName(name)) refuse(`release name "${name}": ${NAME_RULE}`);
  const status = dryRun === 'none' ? revisionsOf(call, name).at(-1)?.info.status : undefined;
  const isFree = status === undefined || (mayReplace && (status === 'uninstalled' || status === 'failed'));
  if (!isFree) refuse('cannot reuse a name that is still in use');
}

/** Helm 4 asks the cluster nothing in a dry run on the client. */
function isOffline({ major }: Call, { dryRun }: Manner): boolean {
  return dryRun === 'client' && major === 4;
}

async function render(call: Call, session: HelmSession, name: string, manner: Manner): Promise<Release> {
  const order = {
    name,
    revision: 1,
    isUpgrade: false,
    isOffline: isOffline(call, manner),
    config: await suppliedValues(session),
  };
  const apply_method = applyMethod(call, undefined);
  let drafted = await draft(call, session, order);
  if (drafted.crds !== '' && manner.dryRun === 'none' && !call.flags.bool('skip-crds')) {
    createIfAbsent(call, drafted.crds, apply_method === 'ssa');
    // The templates may ask whether the cluster has these types.
    drafted = await draft(call, session, order);
  }
  const { notes, crds, ...content } = drafted;
  const now = timestamp(call.clock);
  const info = {
    first_deployed: now,
    last_deployed: now,
    description: 'Initial install underway',
    status: 'pending-install',
    notes,
  };
  return { name, info, ...content, version: 1, namespace: call.namespace, apply_method, labels: labelsOf(call) };
}

function createIfAbsent(call: Call, manifest: string, isServerSide: boolean): void {
  for (const resource of resourcesOf(call, manifestObjects(manifest)))
    unless('AlreadyExists', () => create(call, resource, isServerSide));
}
