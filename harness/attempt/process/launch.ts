import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';
import { isFile } from '../../system/files.ts';
import { findProgram } from '../../system/programs.ts';
import type { AttemptSpec, Script } from '../spec.ts';
import { environment, findShell } from './environment.ts';
import { imageHas } from './image-tools.ts';
import { hostPathOf, prepareMounts, withVolume } from './mounts.ts';
import { sandboxCommand, whyNoSandbox } from './sandbox.ts';
import type { Workspace } from './workspace.ts';

const SHELLS = ['sh', 'bash', 'dash', 'ash'];

/** A process to start. */
export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** The file that is its stdin. */
  input?: string;
  /** What the user should know about how it runs. */
  notes: string[];
  /** Whether the script asks `sh` for pipefail. */
  wantsPipefail: boolean;
  hostPath: (file: string) => string;
}

const HEAD_BYTES = 64 * 1024;

interface Shebang {
  /** A path, or a name that `env` looks for on PATH. */
  interpreter: string;
  flags: string[];
}

export function planLaunch(spec: AttemptSpec, workspace: Workspace, volume: string | undefined): Launch {
  const env = environment(spec, workspace, volume);
  const mounts = prepareMounts(spec.mounts ?? {}, workspace, volume);
  const hostPath = (file: string) => hostPathOf(file, mounts);
  const cwd = withVolume(spec.cwd ?? workspace.path('work'), volume);
  if (!fs.existsSync(hostPath(cwd))) throw new InputError(`cannot work in ${cwd}: no such folder`);

  const [name = '', ...args] = [...commandOf(spec.script, workspace), ...(spec.args ?? [])].map((word) =>
    withVolume(word, volume),
  );
  const program = name.includes('/') ? path.resolve(cwd, name) : findProgram(name, env.PATH);
  if (program === undefined) throw new InputError(`${name} is not installed, or not on PATH`);
  const text = readProgram(hostPath(program), program);
  const shebang =
    text === undefined || program.startsWith(workspace.path('bin/')) ? undefined : shebangOf(program, text);
  if (shebang && !imageHas(spec.tools, path.basename(shebang.interpreter)))
    throw new InputError(`${program} needs ${shebang.interpreter}, which is not among the image's tools`);
  if (shebang && findProgram(hostPath(shebang.interpreter), env.PATH) === undefined)
    throw new InputError(`${program} needs ${shebang.interpreter}, which is not installed`);
  const interpreter = path.basename(shebang?.interpreter ?? program);
  const source = SHELLS.includes(interpreter)
    ? (text ?? readOperand(args, (file) => hostPath(path.resolve(cwd, file))))
    : undefined;
  const wantsPipefail = interpreter === 'sh' && /\bpipefail\b/.test(source ?? '');
  const launch = { argv: [program, ...args], cwd, env, notes: [], hostPath, wantsPipefail };

  const hasMounts = Object.keys(mounts).length > 0;
  if (spec.shell === undefined && !hasMounts) return launch;
  const notes =
    spec.shell === undefined || interpreter === 'sh' || !SHELLS.includes(interpreter)
      ? []
      : [`the script runs under ${interpreter}: shell ${spec.shell} is only what sh means to its children`];
  const noSandbox = whyNoSandbox();
  if (noSandbox === null) {
    const view = { ...mounts, ...(spec.shell !== undefined && { '/bin/sh': findShell(spec.shell) }) };
    return { ...launch, notes, cwd: hostPath(cwd), argv: [...sandboxCommand(view, cwd), ...launch.argv] };
  }
  if (hasMounts) throw new InputError(`mounts need bubblewrap, but ${noSandbox}`);
  if (interpreter !== 'sh') return { ...launch, notes: [`no #!/bin/sh script ran under ${spec.shell}: ${noSandbox}`] };
  return {
    ...launch,
    argv: [workspace.path('bin/sh'), ...(shebang ? [...shebang.flags, program] : []), ...args],
    notes: [`only the top script ran under ${spec.shell}, not the #!/bin/sh scripts that it starts: ${noSandbox}`],
  };
}

function commandOf(script: Script, workspace: Workspace): string[] {
  if ('command' in script) return script.command;
  if ('path' in script) return [script.path];
  const shebang = script.inline.startsWith('#!') ? '' : '#!/usr/bin/env bash\n';
  fs.writeFileSync(workspace.path('script'), shebang + script.inline, { mode: 0o755 });
  return [workspace.path('script')];
}

function readProgram(file: string, name: string): string | undefined {
  if (!fs.existsSync(file)) throw new InputError(`${name}: no such file`);
  if (fs.statSync(file).isDirectory()) throw new InputError(`${name} is a folder, not a script`);
  if (findProgram(file) === undefined) throw new InputError(`${name} has no run bit: chmod +x it`);
  return readScript(file);
}

/** The script in `bash [FLAGS] SCRIPT` or `bash -c SCRIPT`. */
function readOperand(args: string[], locate: (file: string) => string): string | undefined {
  const operand = args.find((arg) => !arg.startsWith('-'));
  if (operand === undefined) return undefined;
  const file = locate(operand);
  return isFile(file) ? readScript(file) : operand;
}

/** The start of a script, or undefined for a binary. Refuses a BOM or CRLF, since a shell's own error is unclear. */
export function readScript(file: string): string | undefined {
  const buffer = Buffer.allocUnsafe(HEAD_BYTES);
  const fd = fs.openSync(file, 'r');
  const text = buffer.toString('utf8', 0, fs.readSync(fd, buffer));
  fs.closeSync(fd);
  if (text.includes('\0')) return undefined;
  if (text.startsWith('\uFEFF'))
    throw new InputError(`${file} starts with a byte-order mark, which hides its shebang: save it without one`);
  if (/^[^\n]*\r\n/.test(text))
    throw new InputError(`${file} has CRLF line endings, which a shell cannot run: save it with LF`);
  return text;
}

export function shebangOf(file: string, text: string): Shebang {
  const [program, ...rest] = /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/) ?? [];
  if (!program) throw new InputError(`${file} has no shebang: start it with a line such as #!/usr/bin/env bash`);
  if (path.basename(program) !== 'env') return { interpreter: program, flags: rest };
  const [interpreter = '', ...flags] = rest.filter((word) => word !== '-S');
  return { interpreter, flags };
}
