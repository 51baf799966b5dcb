import { parseBool, type Flags } from '../flags.ts';
import { HelmError, log, type Call } from './call.ts';

export function isDryRun(flags: Flags): boolean {
  const value = flags.string('dry-run', 'none');
  return value !== 'none' && parseBool(value) !== false;
}

/** Checks the value of `--dry-run`, and warns of the spellings that helm 4 has deprecated. */
export function dryRunMode(call: Call): 'none' | 'client' | 'server' {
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
