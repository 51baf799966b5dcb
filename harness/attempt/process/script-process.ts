import fs from 'node:fs';
import type { Socket } from 'node:net';
import os from 'node:os';
import type { Writable } from 'node:stream';
import { execa } from 'execa';
import { InputError } from '../../../fakes/values/errors.ts';
import type { Channel } from '../../../fakes/shim/channel.ts';
import { trackProcessGroup, killGroup, killSession } from '../../system/cleanup.ts';
import type { Launch } from './launch.ts';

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

/** Runs a script in a process group of its own, and ends the group when the script exits or the signal aborts. */
export async function runProcess(
  launch: Launch,
  channel: Channel,
  streams: Streams,
  stop: AbortController,
): Promise<ProcessExit> {
  const [program = '', ...args] = launch.argv;
  const stdout = connect(channel, 'stdout', streams.stdout);
  const pipes = streams.stderr ? [stdout, connect(channel, 'stderr', streams.stderr)] : [stdout];
  const subprocess = execa(program, args, {
    cwd: launch.cwd,
    env: launch.env,
    extendEnv: false,
    detached: true,
    reject: false,
    // execa's types list only the descriptors up to 9.
    stdio: [streams.stdin, stdout.writeFd as 9, pipes.at(-1)?.writeFd as 9],
  });
  for (const { writeFd } of pipes) fs.closeSync(writeFd);
  const { pid } = subprocess;
  if (pid === undefined) throw new InputError(`cannot start ${program}: ${(await subprocess).originalMessage}`);

  const release = trackProcessGroup(pid);
  const kill = () => killSession(pid);
  stop.signal.addEventListener('abort', kill);
  const { exitCode, signal } = await subprocess;
  stop.signal.removeEventListener('abort', kill);
  stop.abort();

  const drained = Promise.all(pipes.map(({ closed }) => closed));
  const isClean = await within(GRACE_MS, drained);
  (isClean ? killGroup : killSession)(pid);
  // Keep waiting while our own reader is slow, but not for a daemon that has left the session.
  while (!(await within(GRACE_MS, drained)) && pipes.some(({ reader }) => reader.isPaused()));
  for (const { reader } of pipes) reader.destroy();
  release();
  return { exit: exitCode ?? 128 + os.constants.signals[signal ?? 'SIGKILL'], isClean };
}

function connect(
  channel: Channel,
  name: 'stdout' | 'stderr',
  sink: Writable,
): { reader: Socket; writeFd: number; closed: Promise<unknown> } {
  const { reader, writeFd } = channel.pipe(name);
  // If our own output is closed, close the script's too, so that it gets SIGPIPE as it normally would.
  const hangUp = () => reader.destroy();
  reader.pipe(sink.once('error', hangUp), { end: false });
  const closed = new Promise((resolve) => reader.once('close', resolve)).then(() => sink.off('error', hangUp));
  return { reader, writeFd, closed };
}

function within(ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    // If the event loop was blocked, setImmediate lets it read the pipes before the timeout counts.
    const timer = setTimeout(() => setImmediate(resolve, false), ms);
    void work.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}
