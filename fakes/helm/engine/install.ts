import { log, type Action, type Context } from './action.ts';
import { failureOf, HelmError, prefixed, unlessFailed } from './errors.ts';
import { checkHooks, runHooks } from './hooks.ts';
import { withStatus, type Release } from './release.ts';
import { createIfAbsent, newRevision, recordingFailure, type DeployOptions } from './revision.ts';
import { addRevision, isValidName, revisionsOf, saveRevision } from './storage.ts';
import { adoptable, createAll, sync, targetsOf } from './sync.ts';
import { undoInstall } from './undo.ts';
import { waitUntil } from './wait.ts';

const NAME_RULE =
  'invalid release name, must match regex ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$ and the length must not be longer than 53';

interface InstallOptions extends DeployOptions {
  createNamespace?: boolean;
  /** Allows the name of a release that has failed or was uninstalled. */
  replace?: boolean;
}

export async function installRelease(context: Context, options: InstallOptions): Promise<Release> {
  const action = { ...context, ...options };
  checkName(action, options);
  // Helm 4 asks the cluster nothing in a dry run on the client.
  const isOffline = options.dryRun === 'client' && context.major === 4;
  const release = await newRevision(action, { revision: 1, isOffline });
  const targets = isOffline
    ? []
    : prefixed('unable to build kubernetes objects from release manifest', () => targetsOf(action, release));
  const adopted = prefixed(`${action.major === 3 ? 'Unable' : 'unable'} to continue with install`, () =>
    adoptable(action, release, targets),
  );
  if (options.dryRun) return withStatus(release, 'pending-install', 'Dry run complete');

  checkHooks(action, release, 'install');
  const isServerSide = release.apply_method === 'ssa';
  if (options.createNamespace) {
    const metadata = { name: action.namespace, labels: { name: action.namespace } };
    createIfAbsent(action, [{ apiVersion: 'v1', kind: 'Namespace', metadata }], isServerSide);
  }
  const last = options.replace ? lastRevision(action, options.name) : undefined;
  if (last && last.info.status !== 'failed')
    saveRevision(action, withStatus(last, 'superseded', 'superseded by new release'));
  const pending = { ...release, version: (last?.version ?? 0) + 1 };
  addRevision(action, pending);
  const done = await recordingFailure(action, pending, 'Release', async () => {
    const prepared = await prefixed('failed pre-install', () => runHooks(action, pending, 'pre-install'));
    if (adopted.length > 0) sync(action, adopted, targets, isServerSide);
    else createAll(action, targets, isServerSide);
    await waitUntil(action, targets, 'ready');
    return prefixed('failed post-install', () => runHooks(action, prepared, 'post-install'));
  }).catch((error: unknown) => undoInstall(action, options.name, error));
  const deployed = withStatus(done, 'deployed', options.description || 'Install complete');
  const error = failureOf(() => saveRevision(action, deployed))?.message;
  if (error) log(action, 'ERROR', 'failed to record the release', { error });
  return deployed;
}

/** An install takes a history that it cannot read to be empty. */
function lastRevision(action: Action, name: string): Release | undefined {
  return unlessFailed(() => revisionsOf(action, name))?.at(-1);
}

function checkName(action: Action, { name, dryRun, replace }: InstallOptions): void {
  const refuse = (error: string) => {
    log(action, 'ERROR', 'release name check failed', { error });
    throw new HelmError(action.major === 3 ? error.replace('reuse', 're-use') : `release name check failed: ${error}`);
  };
  if (!isValidName(name)) refuse(`release name "${name}": ${NAME_RULE}`);
  const status = dryRun ? undefined : lastRevision(action, name)?.info.status;
  const isFree = status === undefined || (replace && (status === 'uninstalled' || status === 'failed'));
  if (!isFree) refuse('cannot reuse a name that is still in use');
}
