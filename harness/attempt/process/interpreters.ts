import path from 'node:path';
import { execaSync } from 'execa';
import { InputError } from '../../../fakes/values/errors.ts';
import { findProgram } from '../../system/programs.ts';
import { cached } from '../../system/cached.ts';

const versionOutputs = new Map<string, string>();

export function findShell(name: string): string {
  const shell = findProgram(name);
  if (shell === undefined) throw new InputError(`the shell ${name} is not installed, or not on PATH`);
  return shell;
}

/** A jq by its path, or by its version among those in $SEATRIAL_JQS and on PATH (as jq, or as jq-1.7). */
export function findJq(wanted: string): string {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const names = wanted.includes('/')
    ? [wanted]
    : [
        ...(process.env.SEATRIAL_JQS?.split(path.delimiter) ?? []),
        ...folders.flatMap((folder) => [`${folder}/jq`, `${folder}/jq-${wanted}`]),
      ];
  const programs = names.flatMap((name) => findProgram(name) ?? []);
  const jq = programs.find((program) => wanted.includes('/') || `${versionOf(program)}.`.startsWith(`${wanted}.`));
  if (jq !== undefined) return jq;
  const found = [...new Set(programs.map(versionOf))].join(', ') || 'none';
  throw new InputError(
    `jq ${wanted} is not installed (found: ${found}): put it on PATH as jq-VERSION, or list its path in SEATRIAL_JQS`,
  );
}

function versionOf(jq: string): string {
  const output = cached(versionOutputs, jq, () => execaSync(jq, ['--version'], { reject: false }).stdout);
  return /\d+(\.\d+)+/.exec(output)?.[0] ?? 'unknown';
}
