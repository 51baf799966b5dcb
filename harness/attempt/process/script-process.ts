import fs from 'node:fs';
import os from 'node:os';
import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { execa } from 'execa';
import type { Channel, Pipe } from '../../../fakes/shim/channel.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import { killGroup, killSession, trackProcessGroup } from '../../system/cleanup.ts';
import { type ScriptProcess, startFromLauncher } from '../../system/launcher.ts';
import type { Launch } from './launch.ts';

export const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
/** How long children may go on writing once the script has exited, as `exec > >(tee log)` does. */
const GRACE_MS = 1000;

export interface Streams {
  stdin: 'inherit' | 'ignore';
  stdout: Writable;
  /** Absent to send both down one pipe, in the order written. */
  stderr?: Writable;
}

interface ProcessExit {
  /** 128 + N after signal N, as a shell reports it. */
  exit: number;
  /** Whether every process that had its stdout or stderr open has ended. */
  isClean: boolean;
}

interface Ended {
  script: ScriptProcess;
  exit: number;
}

/** Runs a script in a process group of its own, and ends the group when the script exits or the signal aborts. */
export async function runProcess(
  launch: Launch,
  channel: Channel,
  streams: Streams,
  stop: AbortController,
): Promise<ProcessExit> {
  const stdout = connect(channel, 'stdout', streams.stdout);
  const pipes = streams.stderr ? [stdout, connect(channel, 'stderr', streams.stderr)] : [stdout];
  let ended: Ended | undefined;
  try {
    const files = pipes.map(({ file }) => file);
    if (streams.stdin === 'ignore')
      ended = await waitFor(await startFromLauncher(launch, files, launch.input), stop.signal);
    ended ??= await waitFor(await startDirectly(launch, streams.stdin, pipes), stop.signal);
  } finally {
    for (const { writeFd } of pipes) fs.closeSync(writeFd);
  }
  const { script, exit } = ended!;
  stop.abort();

  const drained = Promise.all(pipes.map(({ closed }) => closed));
  const isClean = await within(GRACE_MS, drained);
  if (!isClean) script.killAll();
  script.release();
  // Keep waiting while our own reader is slow, but not for a daemon that has left the session.
  if (!isClean) while (!(await within(GRACE_MS, drained)) && pipes.some(({ reader }) => reader.isPaused()));
  for (const { reader } of pipes) reader.destroy();
  return { exit, isClean };
}

/** Resolves to undefined if the script never started. */
async function waitFor(script: ScriptProcess | undefined, signal: AbortSignal): Promise<Ended | undefined> {
  if (script === undefined) return undefined;
  if (signal.aborted) script.killAll();
  signal.addEventListener('abort', script.killAll);
  const exit = await script.exit;
  signal.removeEventListener('abort', script.killAll);
  if (exit === undefined) script.release();
  return exit === undefined ? undefined : { script, exit };
}

async function startDirectly(launch: Launch, stdin: Streams['stdin'], pipes: Pipe[]): Promise<ScriptProcess> {
  const [program = '', ...args] = launch.argv;
  const subprocess = execa(program, args, {
    cwd: launch.cwd,
    env: launch.env,
    extendEnv: false,
    detached: true,
    reject: false,
    // execa's types list only the descriptors up to 9.
    stdio: [launch.input ? { file: launch.input } : stdin, pipes[0]?.writeFd as 9, pipes.at(-1)?.writeFd as 9],
  });
  const { pid } = subprocess;
  if (pid === undefined) throw new InputError(`cannot start ${program}: ${(await subprocess).originalMessage}`);
  const release = trackProcessGroup(pid);
  return {
    exit: subprocess.then(({ exitCode, signal }) => exitCode ?? 128 + os.constants.signals[signal ?? 'SIGKILL']),
    killAll: () => killSession(pid),
    release() {
      killGroup(pid);
      release();
    },
  };
}

function connect(channel: Channel, name: 'stdout' | 'stderr', sink: Writable): Pipe & { closed: Promise<unknown> } {
  const pipe = channel.pipe(name);
  const { reader } = pipe;
  // If our own output is closed, close the script's too, so that it gets SIGPIPE as it normally would.
  const hangUp = () => reader.destroy();
  reader.pipe(sink.once('error', hangUp), { end: false });
  const closed = new Promise((resolve) => reader.once('close', resolve)).then(() => sink.off('error', hangUp));
  return { ...pipe, closed };
}

function within(ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    // If the event loop was blocked, setImmediate lets it read the pipes before the timeout counts.
    const timer = setTimeout(() => setImmediate(resolve, false), ms);
    void work.then(() => resolve(true)).finally(() => clearTimeout(timer));
  });
}

/** Collects one stream of a script's output. Each chunk becomes text at once, so the bytes are not kept beside it. */
export function capture(overflow: () => void): { sink: Writable; text(): string } {
  const decoder = new StringDecoder();
  let text = '';
  let size = 0;
  const sink = new Writable({
    write(chunk: Buffer, _, done) {
      if ((size += chunk.length) > MAX_OUTPUT_BYTES) overflow();
      else text += decoder.write(chunk);
      done();
    },
  });
  return { sink, text: () => (text += decoder.end()) };
}
