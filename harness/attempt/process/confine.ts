import fs from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { quote, shimScript } from '../../../fakes/shim/scripts.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import { cached } from '../../system/cached.ts';
import { isWithin } from '../../system/files.ts';
import { findProgram } from '../../system/programs.ts';
import type { AttemptSpec } from '../spec.ts';
import { findJq, findShell } from './environment.ts';
import { BASE_TOOLS, fullPathsIn, scriptTexts } from './image-tools.ts';
import type { Launch } from './launch.ts';
import { prepareMounts } from './mounts.ts';
import { HOST, whyNoSandbox } from './sandbox.ts';
import { NOT_FOUND_HOOK, type Workspace } from './workspace.ts';

/** All that a confined script sees of this machine, beside single programs. */
const LIBRARIES = ['/lib', '/lib64', '/usr/lib', '/usr/lib64', '/etc/ld.so.cache'];
const PROGRAMS = ['/usr/bin', '/bin'];
/** As process 1, the script takes all its children with it when it ends, as in a pod. */
const ISOLATION = ['--unshare-all', '--as-pid-1', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'];
const MORE_TOOLS = ['bash', 'bzcat', 'jq'];
const FAKED = ['kubectl', 'oc', 'helm', 'sleep'];

const OWN_LIBRARIES = new Map<string, string[]>();

/** The script cannot be run safely here. */
export class CannotConfine extends InputError {}

/** Runs a stranger's command on an empty root, with no network and only the usual shell tools. */
export function planConfined(spec: AttemptSpec, workspace: Workspace): Launch {
  const noSandbox = whyNoSandbox();
  if (noSandbox !== null) throw new CannotConfine(noSandbox);
  const own = [workspace.folder, shimScript('shim.sh')];
  const copies = Object.entries(prepareMounts(spec.mounts ?? {}, workspace, undefined));
  // What a mount would hide is bound below, and then read-only.
  const mounts = {
    ...Object.fromEntries(copies.filter(([target, source]) => target !== source)),
    ...spec.confined?.shared,
  };
  const command = 'command' in spec.script ? spec.script.command : [];
  const text = [...command, ...Object.values(spec.mounts ?? {}).flatMap((source) => scriptTexts(source))].join('\n');
  const programs = programsOf(spec, workspace, text).filter(([target]) => !Object.hasOwn(mounts, target));
  // bubblewrap makes mount points while it still sees the whole machine, and follows links as it does.
  for (const target of [...Object.keys(mounts), ...own]) {
    const isOfSystem = [HOST, '/dev', '/proc', ...LIBRARIES].some((folder) => `${target}/`.startsWith(`${folder}/`));
    if (target === '/' || (isOfSystem && !own.includes(target)) || crossesLink(target, mounts))
      throw new CannotConfine(`nothing may be mounted at ${target}`);
  }
  const argv = [
    findProgram('bwrap')!,
    ...ISOLATION,
    ...LIBRARIES.flatMap((folder) => ['--ro-bind-try', folder, folder]),
    ...PROGRAMS.flatMap((folder) => ['--ro-bind-try', folder, HOST + folder]),
    ...['--dev', '/dev', '--proc', '/proc', '--dir', '/tmp', '--symlink', 'usr/bin', '/bin'],
    ...programs.flatMap(([target, file]) =>
      PROGRAMS.includes(path.dirname(file))
        ? ['--symlink', HOST + file, target]
        : isWithin(file, workspace.folder)
          ? ['--ro-bind', file, target]
          : bindings(file, target),
    ),
    ...Object.keys(mounts)
      .sort()
      .flatMap((target) => ['--bind', mounts[target]!, target]),
    ...own.flatMap((file) => ['--ro-bind', file, file]),
    ...['--bind', workspace.path('channel'), workspace.path('channel')],
    ...['--chdir', '/', '--', '/usr/bin/bash', writeStart(spec, workspace, command, text)],
  ];
  return { argv, cwd: '/', env: {}, notes: [], wantsPipefail: false, hostPath: String };
}

/** A program from conda, Homebrew or Nix needs libraries of its own, and may look for them beside itself. */
function bindings(program: string, target: string): string[] {
  const libraries = cached(OWN_LIBRARIES, program, () => {
    const { stdout = '' } = execaSync('ldd', [program], { reject: false });
    const files = [...stdout.matchAll(/(\/\S+) \(0x/g)].map(([, file = '']) => path.resolve(file));
    return files.filter((file) => !LIBRARIES.some((folder) => isWithin(file, folder)));
  });
  if (libraries.length === 0) return ['--ro-bind', program, target];
  return [...[program, ...libraries].flatMap((file) => ['--ro-bind', file, file]), '--symlink', program, target];
}

/** Whether a path inside a mount leads through a symbolic link, which may point anywhere on this machine. */
export function crossesLink(file: string, mounts: Record<string, string>): boolean {
  return Object.entries(mounts).some(([target, source]) => {
    const names = file.startsWith(`${target}/`) ? file.slice(target.length + 1).split('/') : [];
    const steps = names.map((_, i) => path.join(source, ...names.slice(0, i + 1)));
    return steps.some((step) => fs.lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink());
  });
}

/** Where each program is in the sandbox, and on this machine. bash runs what ash and dash run, so it stands for sh. */
function programsOf({ shell = 'bash', jq }: AttemptSpec, workspace: Workspace, text: string): [string, string][] {
  const [bin, fake] = [quote(workspace.path('bin')), workspace.path('fake')];
  const code = `name=\${0##*/}; [ -e ${bin}/"$name" ] && exec ${bin}/"$name" "$@"; exec ${bin}/${NOT_FOUND_HOOK} "$name" "$@"`;
  fs.writeFileSync(fake, `#!/bin/sh\n${code}\n`, { mode: 0o755 });
  const named = new Map([...BASE_TOOLS, ...MORE_TOOLS].map((name) => [name, findProgram(name)]));
  for (const name of ['sh', 'ash']) named.set(name, findShell(shell));
  for (const name of FAKED) named.set(name, fake);
  if (jq !== undefined) named.set('jq', findJq(jq));
  // A program that the script names by its full path is the image's, and its call is reported too.
  const files = new Map(fullPathsIn(text).map((file) => [path.resolve(file).replace(/^\/bin/, '/usr/bin'), fake]));
  for (const [name, file] of named) if (file) files.set(`/usr/bin/${name}`, fs.realpathSync(file));
  return [...files];
}

/** The variables are set inside the sandbox, since one such as LD_PRELOAD would act on bubblewrap itself. */
function writeStart(
  { env, cwd = '/', stubs = [] }: AttemptSpec,
  workspace: Workspace,
  command: string[],
  text: string,
): string {
  const link = (name: string) => fs.symlinkSync(shimScript('shim.sh'), workspace.path(name));
  const stubbed = stubs.flatMap(({ call }) => call.command ?? []);
  for (const name of new Set([...FAKED, 'date', NOT_FOUND_HOOK, ...stubbed])) link(`bin/${name}`);
  // Any word may be a program of the image. Last on PATH, the shim reports its call even if the script hides the failure.
  fs.mkdirSync(workspace.path('others'));
  for (const word of new Set(text.replace(/^\s*#.*/gm, '').match(/(?<![\w$.-])[a-z][\w.-]{1,40}/g)))
    link(`others/${word}`);

  const PATH = [workspace.path('bin'), '/usr/local/bin', '/usr/bin', workspace.path('others')].join(':');
  const variables = Object.entries({ HOME: '/tmp', TZ: 'UTC', ...env, PATH });
  const lines = [
    `/usr/bin/mkdir -p -- ${quote(cwd)} && cd -- ${quote(cwd)}`,
    ...variables.flatMap(([name, value]) => (/^[A-Za-z_]\w*$/.test(name) ? `export ${name}=${quote(value)}` : [])),
    `command_not_found_handle() { ${NOT_FOUND_HOOK} "$@"; }; export -f command_not_found_handle`,
    `exec -- ${command.map(quote).join(' ')}\n`,
  ];
  fs.writeFileSync(workspace.path('script'), lines.join('\n'));
  return workspace.path('script');
}
