import { parseBool, type Flags } from '../flags.ts';
import { HelmError, type Call } from './call.ts';

export function isDryRun(flags: Flags): boolean {
  const value = flags.string('dry-run', 'none');
  return value !== 'none' && parseBool(value) !== false;
}

/** Checks the value of `--dry-run`, and warns of the spellings that helm 4 has deprecated. */
export function dryRunMode({ flags, major, stderr }: Call): 'none' | 'client' | 'server' {
  const value = flags.string('dry-run', 'none');
  if (value === 'none' || value === 'client' || value === 'server') return value;
  const mode = isDryRun(flags) ? 'client' : 'none';
  if (major === 3) {
    if (value === 'true' || value === 'false') return mode;
    throw new HelmError('Invalid dry-run flag. Flag must one of the following: false, true, none, client, server');
  }
  if (value === 'unset')
    stderr(`level=WARN msg="--dry-run is deprecated and should be replaced with '--dry-run=client'"\n`);
  else if (parseBool(value) === undefined) {
    throw new HelmError(`invalid dry-run value ("${value}"). Must be "none", "server", or "client"`);
  } else
    stderr(
      `level=WARN msg="boolean '--dry-run=${value}' flag is deprecated and must be replaced with '--dry-run=${mode}'"\n`,
    );
  return mode;
}
