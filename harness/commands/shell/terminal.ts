import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { InputError } from '../../../fakes/values/errors.ts';
import type { AttemptOptions } from '../../attempt/attempt.ts';
import { sandboxCommand, whyNoSandbox } from '../../attempt/process/sandbox.ts';
import { temporaryFolder, trackProcessGroup } from '../../system/cleanup.ts';
import { findProgram } from '../../system/programs.ts';
import { warn } from '../../system/warn.ts';
import { CLUSTER_VARIABLES, STARTERS } from './startup.ts';

/** What a pod sets, and the user's shell keeps as it is. */
const PERSONAL = ['HOME', 'TMPDIR', 'SHLVL'];

/** $SHELL, if it is one whose startup can be guarded, or else bash. */
export function userShell(): string {
  const wanted = process.env.SHELL || 'bash';
  const isKnown = Object.hasOwn(STARTERS, path.basename(wanted));
  const own = isKnown ? findProgram(wanted) : undefined;
  if (!own)
    warn(
      `this is bash, since ${isKnown ? `${wanted} is not installed` : `seatrial cannot keep the fakes first on the PATH of ${wanted}`}`,
    );
  const shell = own ?? findProgram('bash');
  if (shell === undefined) throw new InputError('bash is not installed, or not on PATH');
  return shell;
}

/** Starts a shell on the user's terminal and with the user's variables, with no network where that can be had. */
export function onTerminal(shell: string): NonNullable<AttemptOptions['start']> {
  return async (launch, _channel, _streams, stop) => {
    const { PATH = '', KUBECONFIG: given } = launch.env;
    const bin = PATH.split(path.delimiter)[0]!;
    const kubeconfig = path.join(bin, '../kubeconfig');
    const unset = CLUSTER_VARIABLES.filter((name) => !(name in launch.env));
    const startup = STARTERS[path.basename(shell)]!({ bin, kubeconfig, unset }, temporaryFolder());
    const without = (names: string[], env: NodeJS.ProcessEnv) =>
      Object.entries(env).filter(([name]) => !names.includes(name));
    const env = {
      ...Object.fromEntries([...without(unset, process.env), ...without(PERSONAL, launch.env)]),
      ...startup.env,
      KUBECONFIG: kubeconfig,
      // For a startup file that should leave something out here.
      SEATRIAL_SHELL: '1',
    };
    if (given !== kubeconfig) warn("the case's KUBECONFIG is not set here");

    const isWrapped = launch.argv[0] !== shell;
    const [wrapper, ...words] = isWrapped
      ? launch.argv
      : whyNoSandbox() === null
        ? [...sandboxCommand({}, launch.cwd), shell]
        : [];
    const args = wrapper ? ['--die-with-parent', ...words, ...startup.args] : startup.args;
    // An interactive shell ignores SIGTERM. It must not outlive the fakes, or PATH would lead to the real kubectl.
    const subprocess = execa(wrapper ?? shell, args, {
      cwd: launch.cwd,
      env,
      extendEnv: false,
      stdio: 'inherit',
      reject: false,
      cancelSignal: stop.signal,
      killSignal: 'SIGHUP',
    });
    if (subprocess.pid === undefined)
      throw new InputError(`cannot start ${shell}: ${(await subprocess).originalMessage}`);
    const release = trackProcessGroup(subprocess.pid);
    const { exitCode, signal } = await subprocess;
    release();
    stop.abort();
    return { exit: exitCode ?? 128 + os.constants.signals[signal ?? 'SIGKILL'], isClean: false };
  };
}
