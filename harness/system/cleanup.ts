import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import tmp from 'tmp-promise';
import { shimScript } from '../../fakes/shim/scripts.ts';

const groups = new Set<number>();
let cleaner: { folder: string; input: Socket } | undefined;
let pathsMade = 0;

/** A new private folder, which is removed whatever happens to seatrial. */
export function temporaryFolder(): string {
  const folder = temporaryPath();
  fs.mkdirSync(folder);
  return folder;
}

/** An unused name inside the temporary folder. */
export function temporaryPath(): string {
  return path.join(start().folder, String(++pathsMade));
}

/** Ends a detached process's group if seatrial ends first. Call the result once the process is gone. */
export function trackProcessGroup(pid: number): () => void {
  const tell = () => void start().input.write(`${[...groups].join(' ')}\n`);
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

/** Also reaches what `timeout` and `set -m` moved to groups of their own. Slower, since it starts a process. */
export function killSession(pid: number): void {
  killGroup(pid);
  spawnSync('pkill', ['-KILL', '-s', String(pid)], { stdio: 'ignore' });
}

export function removeFolder(folder: string): void {
  const remove = () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    // A script may leave folders that their owner cannot write to.
    spawnSync('chmod', ['-R', 'u+rwx', folder], { stdio: 'ignore' });
    remove();
  }
}

function start(): NonNullable<typeof cleaner> {
  if (cleaner) return cleaner;
  const folder = tmp.dirSync({ prefix: 'seatrial', keep: true }).name;
  const child = spawn('/bin/sh', [shimScript('cleanup.sh'), folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const input = (child.stdin as Socket).unref().on('error', () => {});
  child.unref();
  process.once('exit', () => {
    groups.forEach(killSession);
    input.write('\n');
    removeFolder(folder);
  });
  return (cleaner = { folder, input });
}
