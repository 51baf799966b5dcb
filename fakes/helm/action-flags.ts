import { parseBool, type Flags } from '../flags.ts';
import type { Call } from './call.ts';
import { log, type ActionOptions } from './engine/action.ts';
import { HelmError } from './engine/errors.ts';

const RENAMED = { atomic: 'rollback-on-failure', force: 'force-replace' };

/** Reads the flags that install, upgrade and rollback share. */
export function actionOptions(call: Call): ActionOptions {
  const { flags, major, warn } = call;
  for (const [old, name] of Object.entries(RENAMED)) {
    if (major === 4 && flags.has(old)) warn(`Flag --${old} has been deprecated, use --${name} instead\n`);
  }
  const [shared, dryRun] = [sharedOptions(call), dryRunMode(call)];
  return {
    ...shared,
    dryRun: dryRun === 'none' ? undefined : dryRun,
    waitForJobs: flags.bool('wait-for-jobs'),
    maxHistory: flags.int('history-max', 10),
    takeOwnership: flags.bool('take-ownership'),
    // The engine refuses any other value, at the point where helm does.
    serverSide: flags.string('server-side', 'auto') as ActionOptions['serverSide'],
    forceConflicts: flags.bool('force-conflicts'),
    forceReplace: flags.bool('force') || flags.bool('force-replace'),
    rollsBack: flags.bool('atomic') || flags.bool('rollback-on-failure'),
    cleanupOnFail: flags.bool('cleanup-on-fail'),
  };
}

/** Reads those of them that uninstall has too. */
export function sharedOptions(call: Call): ActionOptions {
  const { flags } = call;
  const [description, timeoutMs] = [flags.string('description'), flags.duration('timeout')];
  return { description, timeoutMs, noHooks: flags.bool('no-hooks'), wait: waitStrategy(call) };
}

export function isDryRun(flags: Flags): boolean {
  const value = flags.string('dry-run', 'none');
  return value !== 'none' && parseBool(value) !== false;
}

/** Checks the value of `--dry-run`, and warns of the spellings that helm 4 has deprecated. */
function dryRunMode(call: Call): 'none' | 'client' | 'server' {
  const { flags, major } = call;
  const value = flags.string('dry-run', 'none');
  if (value === 'none' || value === 'client' || value === 'server') return value;
  const mode = isDryRun(flags) ? 'client' : 'none';
  if (major === 3) {
    if (value === 'true' || value === 'false') return mode;
    throw new HelmError('Invalid dry-run flag. Flag must one of the following: false, true, none, client, server');
  }
  if (value !== 'unset' && parseBool(value) === undefined) {
    throw new HelmError(`invalid dry-run value ("${value}"). Must be "none", "server", or "client"`);
  }
  const old =
    value === 'unset'
      ? '--dry-run is deprecated and should'
      : `boolean '--dry-run=${value}' flag is deprecated and must`;
  log(call, 'WARN', `${old} be replaced with '--dry-run=${mode}'`);
  return mode;
}

/** Helm 3's `--wait` is a boolean, and helm 4's names a strategy. */
function waitStrategy(call: Call): ActionOptions['wait'] {
  const { flags } = call;
  const value = flags.string('wait', 'hookOnly');
  const isOn = parseBool(value);
  const strategy = isOn === undefined ? value : isOn ? 'watcher' : 'hookOnly';
  if (isOn !== undefined)
    log(call, 'WARN', `--wait=${value} is deprecated (boolean value) and can be replaced with --wait=${strategy}`);
  if (strategy === 'watcher' || strategy === 'legacy') return strategy;
  if (strategy === 'hookOnly') return flags.bool('atomic') || flags.bool('rollback-on-failure') ? 'watcher' : undefined;
  const valid = 'Valid inputs are watcher, hookOnly, and legacy';
  throw new HelmError(`invalid argument "${value}" for "--wait" flag: invalid wait input "${value}". ${valid}`);
}
