import fs from 'node:fs';
import type { Socket } from 'node:net';
import readline from 'node:readline';
import { execa } from 'execa';
import { quote, shimScript } from '../../fakes/shim/scripts.ts';
import { killGroup, killSession, temporaryPath, trackProcessGroup } from './cleanup.ts';
import { findProgram } from './programs.ts';

interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** A script's process, from its start until nothing of it is left. */
export interface ScriptProcess {
  /** 128 + N after signal N, as a shell reports it. Undefined if the program could not be started. */
  exit: Promise<number | undefined>;
  /** Kills all that the script started, in whichever process group. */
  killAll: () => void;
  /** Kills what is left of the script's own group, and stops tracking it. Call it last. */
  release: () => void;
}

/** A program that uses the API may change its PATH later. */
const BASH = findProgram('bash');
const KILLED = 137;
/** The system may refuse longer arguments, and in bash that would look like a failure of the script. */
const MOST_BYTES = 100_000;
/** The names that bash can pass on. It overwrites `_` and PIPESTATUS after every command. */
const VARIABLE_NAME = /^(?!_$|PIPESTATUS$)[A-Za-z_]\w*$/;
const idle: Launcher[] = [];

/**
 * Starts a script, or helm, from a small bash that waits for such work. When Node starts a process, it first copies its own page
 * tables, which takes longer than a short migration. Resolves to undefined if bash cannot start this script exactly.
 */
export async function startFromLauncher(
  launch: Command,
  outputs: string[],
  input = '/dev/null',
): Promise<ScriptProcess | undefined> {
  const code = startCode(launch, outputs, input);
  const hasPlainNames = Object.keys(launch.env).every((name) => VARIABLE_NAME.test(name));
  if (!hasPlainNames || code.includes('\0') || Buffer.byteLength(code) > MOST_BYTES) return undefined;
  return (idle.pop() ?? Launcher.open())?.start(code);
}

/** `unset` takes the special meaning from a variable such as RANDOM, and fails on one such as UID. */
function startCode({ argv, cwd, env }: Command, [stdout = '', stderr]: string[], input: string): string {
  const settings = Object.entries(env).map(([name, value]) => quote(`${name}=${value}`));
  return [
    `cd -P -- ${quote(cwd)}`,
    `unset -v PWD OLDPWD ${Object.keys(env).join(' ')}`,
    `export ${settings.join(' ')}`,
    `[ -x ${quote(argv[0] ?? '')} ]`,
    `exec -- ${argv.map(quote).join(' ')} <${quote(input)} >${quote(stdout)} 2>${stderr ? quote(stderr) : '&1'}\nreturn 1\n`,
  ].join(' && ');
}

/** One process of launcher.sh. It leads a session, which holds one script at a time. */
class Launcher {
  readonly #session: number;
  readonly #file: string;
  readonly #input: Socket;
  readonly #output: Socket;
  readonly #lines: AsyncIterator<string, undefined>;

  static open(): Launcher | undefined {
    if (BASH === undefined) return undefined;
    const file = temporaryPath();
    fs.writeFileSync(file, '');
    const child = execa(BASH, ['--norc', shimScript('launcher.sh'), file], {
      cwd: '/',
      extendEnv: false,
      env: {},
      detached: true,
      reject: false,
      buffer: false,
      stderr: 'ignore',
    });
    child.unref();
    if (child.pid === undefined) return undefined;
    return new Launcher(child.pid, file, child.stdin as Socket, child.stdout as Socket);
  }

  private constructor(session: number, file: string, input: Socket, output: Socket) {
    this.#session = session;
    this.#file = file;
    this.#input = input.unref().on('error', () => {});
    this.#output = output;
    this.#lines = readline.createInterface({ input: output })[Symbol.asyncIterator]();
  }

  async start(code: string): Promise<ScriptProcess | undefined> {
    // Overwriting the last code is cheaper than a new file. The code ends in `return`, so old text is never read.
    fs.writeFileSync(this.#file, code, { flag: 'r+' });
    const releaseSession = trackProcessGroup(this.#session);
    this.#output.ref();
    this.#input.write('\n');
    const { value: pid } = await this.#lines.next();
    if (pid === undefined) throw new Error('the process that starts scripts was killed');
    const releaseGroup = trackProcessGroup(Number(pid));
    this.#input.write('\n');
    let isReusable = true;
    return {
      exit: this.#lines.next().then(({ value: status }) => {
        isReusable &&= status !== undefined && status !== 'unstarted';
        return status === 'unstarted' ? undefined : Number(status ?? KILLED);
      }),
      killAll: () => {
        isReusable = false;
        killGroup(Number(pid));
        killSession(this.#session);
      },
      release: () => {
        killGroup(Number(pid));
        releaseGroup();
        releaseSession();
        this.#output.unref();
        if (isReusable) idle.push(this);
        else this.#input.end();
      },
    };
  }
}
