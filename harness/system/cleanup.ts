import fs from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import tmp from 'tmp-promise';
import { execa, execaSync } from 'execa';
import { shimScript } from '../../fakes/shim/scripts.ts';

const QUIET = { stdio: 'ignore', reject: false } as const;

const groups = new Set<number>();
let cleaner: { folder: string; input: Socket } | undefined;
let pathsMade = 0;

/** A new private folder, removed however seatrial ends. Its name is a number, by which reports recognise it. */
export function temporaryFolder(): string {
  return tmp.dirSync({ tmpdir: startCleaner().folder, name: String(++pathsMade), mode: 0o777, keep: true }).name;
}

/** An unused name inside the temporary folder. */
export function temporaryPath(): string {
  return path.join(startCleaner().folder, String(++pathsMade));
}

/** Ends a detached process's group if seatrial ends first. Call the result once the process is gone. */
export function trackProcessGroup(pid: number): () => void {
  const tell = () => void startCleaner().input.write(`${[...groups].join(' ')}\n`);
  groups.add(pid);
  tell();
  return () => {
    groups.delete(pid);
    tell();
  };
}

export function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is already empty.
  }
}

/** Also kills what `timeout` and `set -m` moved to other process groups. It is slower, since it starts pkill. */
export function killSession(pid: number): void {
  killGroup(pid);
  execaSync('pkill', ['-KILL', '-s', String(pid)], QUIET);
}

export function removeFolder(folder: string): void {
  const remove = () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    // A script may leave folders that their owner cannot write to.
    execaSync('chmod', ['-R', 'u+rwx', folder], QUIET);
    remove();
  }
}

/** Starts, once, the process that kills the scripts and removes the temporary folder if seatrial is killed. */
function startCleaner(): NonNullable<typeof cleaner> {
  if (cleaner) return cleaner;
  const folder = tmp.dirSync({ prefix: 'seatrial', keep: true }).name;
  const script = shimScript('cleanup.sh');
  const child = execa('/bin/sh', [script, folder], { ...QUIET, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const input = (child.stdin as Socket).unref().on('error', () => {});
  child.unref();
  process.once('exit', () => {
    groups.forEach(killSession);
    input.write('\n');
    removeFolder(folder);
  });
  return (cleaner = { folder, input });
}
