import { createRequire } from 'node:module';
import path from 'node:path';
import { execa, type Options } from 'execa';
import { shimScript } from '../../../fakes/shim/scripts.ts';
import { keep, killSession } from '../../attempt/keeper.ts';

const BATS = path.join(path.dirname(createRequire(import.meta.url).resolve('bats/package.json')), 'bin/bats');
/** Where bats looks for libraries when it is not told. */
const SYSTEM_LIBRARIES = '/usr/lib/bats';

export interface BatsEnding {
  /** Absent if it was killed. */
  exitCode?: number;
  stderr: string;
}

/** Runs real bats in a session of its own, which ends with it. `read` is given the lines of its stdout. */
export async function runBats(
  args: string[],
  env: Record<string, string | undefined>,
  read: (lines: AsyncIterable<string>) => Promise<void>,
): Promise<BatsEnding> {
  const options = {
    env: { ...env, BATS_LIB_PATH: `${shimScript('')}:${process.env.BATS_LIB_PATH ?? SYSTEM_LIBRARIES}` },
    stdin: 'ignore',
    buffer: { stdout: false },
    detached: true,
    reject: false,
  } satisfies Options;
  const bats = execa(BATS, args, options);
  const { pid } = bats;
  if (pid === undefined) return { stderr: (await bats).originalMessage ?? '' };
  const release = keep(pid);
  const endInterruptible = passOnInterrupt(pid);
  // What outlives bats may hold its output open.
  bats.once('exit', () => killSession(pid));
  try {
    await read(bats);
    return await bats;
  } finally {
    release();
    endInterruptible();
  }
}

/** On Ctrl-C bats runs the teardowns, which the user's tests rely on. seatrial ends after that, or on a second Ctrl-C. */
function passOnInterrupt(pid: number): () => void {
  const usual = process.listeners('SIGINT');
  const restore = () => usual.forEach((listener) => process.on('SIGINT', listener));
  let wasInterrupted = false;
  function interrupt(): void {
    wasInterrupted = true;
    restore();
    process.kill(-pid, 'SIGINT');
  }
  process.once('SIGINT', interrupt);
  for (const listener of usual) process.off('SIGINT', listener);
  return () => {
    if (wasInterrupted) return void process.emit('SIGINT', 'SIGINT');
    restore();
    process.off('SIGINT', interrupt);
  };
}
