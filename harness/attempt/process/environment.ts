import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execaSync } from 'execa';
import { shimScript } from '../../../fakes/shim/scripts.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import { mapValues } from '../../../fakes/values/groups.ts';
import { cached } from '../../system/cached.ts';
import { isFile } from '../../system/files.ts';
import { findProgram } from '../../system/programs.ts';
import type { AttemptSpec } from '../spec.ts';
import { guardFullPaths, imageHas, toolFolder } from './image-tools.ts';
import { withVolume } from './mounts.ts';
import { CREDENTIAL_PLUGIN, NOT_FOUND_HOOK, type Workspace } from './workspace.ts';

const versionOutputs = new Map<string, string>();

/** A script's variables. Only PATH is inherited, since any other variable could hold the user's credentials. */
export function environment(
  spec: AttemptSpec,
  workspace: Workspace,
  volume: string | undefined,
): Record<string, string> & { PATH: string } {
  const given = mapValues(spec.env ?? {}, (value) => withVolume(value, volume));
  const searchPath = spec.tools ? imagePath(spec.tools, spec, workspace) : (given.PATH ?? process.env.PATH ?? '');
  for (const [name, program] of ownPrograms(spec, searchPath)) fs.symlinkSync(program, workspace.path(`bin/${name}`));
  requireFakes(workspace);
  return {
    HOME: workspace.path('home'),
    TMPDIR: workspace.path('tmp'),
    KUBECONFIG: workspace.path('kubeconfig'),
    TZ: 'UTC',
    // Without this, bash takes a socket on stdin for a remote login, and reads its rc files.
    SHLVL: '1',
    ...(volume && { SEATRIAL_FILES: volume }),
    ...(spec.tools && { 'BASH_FUNC_command_not_found_handle%%': `() { ${NOT_FOUND_HOOK} "$@"; }` }),
    ...(spec.tools && guardFullPaths(spec, searchPath)),
    ...given,
    PATH: [workspace.path('bin'), searchPath].join(path.delimiter),
  };
}

/** A shell passes over what it cannot run, and would then find the real kubectl further along PATH. */
function requireFakes(workspace: Workspace): void {
  if (workspace.folder.includes(path.delimiter))
    throw new InputError(
      `the fakes cannot be put on PATH, since the temporary folder ${os.tmpdir()} has a colon in its path: set TMPDIR to another`,
    );
  if (findProgram(CREDENTIAL_PLUGIN, workspace.path('bin')) === undefined)
    throw new InputError(
      `the fakes cannot run, since ${shimScript('shim.sh')} cannot: chmod +x it, or install seatrial again`,
    );
}

/** What comes first on PATH. */
function ownPrograms({ stubs = [], tools, shell, jq }: AttemptSpec, searchPath: string): Map<string, string> {
  const faked = ['kubectl', 'oc', 'helm', 'sleep', 'date', ...stubs.flatMap(({ call }) => call.command ?? [])];
  // A missing jq is reported even if the script hides it.
  if (jq === undefined && findProgram('jq', searchPath) === undefined) faked.push('jq');
  const hooks = tools ? [CREDENTIAL_PLUGIN, NOT_FOUND_HOOK] : [CREDENTIAL_PLUGIN];
  const shimmed = [...faked.filter((name) => imageHas(tools, name)), ...hooks];
  const programs = new Map(shimmed.map((name) => [name, shimScript('shim.sh')]));
  if (shell !== undefined) programs.set('sh', findShell(shell));
  if (jq !== undefined && imageHas(tools, 'jq')) programs.set('jq', findJq(jq));
  return programs;
}

function imagePath(tools: string[], { script, mounts = {}, cwd = '/' }: AttemptSpec, workspace: Workspace): string {
  const words = 'command' in script ? script.command : 'path' in script ? [script.path] : [];
  const files = words.map((word) => path.resolve(cwd, word)).filter((file) => isOwnScript(file));
  const sources = [...files.flatMap((file) => [file, path.dirname(file)]), ...Object.values(mounts)];
  // A shim finds its channel from the path that it was called by, so link the shared folder into the workspace.
  const text = 'inline' in script ? script.inline : words.join('\n');
  fs.symlinkSync(toolFolder(tools, sources, text), workspace.path('tools'));
  return workspace.path('tools');
}

function isOwnScript(file: string): boolean {
  return isFile(file) && !/\/s?bin\//.test(file);
}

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
