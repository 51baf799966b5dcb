import fs from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import { execa, execaSync } from 'execa';
import tmp from 'tmp-promise';
import { shimScript } from '../../fakes/shim/scripts.ts';
import { kill } from './process-table.ts';

const QUIET = { stdio: 'ignore', reject: false } as const;

let root: string | undefined;
let cleaner: Socket;
const lingering = new Set<string>();
let pathsMade = 0;

/** A new private folder, removed however seatrial ends. Its name is a number, by which reports recognise it. */
export function temporaryFolder(): string {
  const folder = temporaryPath();
  fs.mkdirSync(folder);
  return folder;
}

/** The same for thousands of files that hold no secret. The cleanup process removes them once seatrial has ended. */
export function lingeringFolder(): string {
  const folder = temporaryFolder();
  lingering.add(folder);
  return folder;
}

/** An unused name inside the temporary folder. */
export function temporaryPath(): string {
  return path.join(temporaryRoot(), String(++pathsMade));
}

/** The folder that holds all temporary files of one command. */
function temporaryRoot(): string {
  return (root ??= startCleaner());
}

/** Ends a detached process's group if seatrial ends first. Call the result once the process is gone. */
export function trackProcessGroup(pid: number): () => void {
  const file = path.join(temporaryRoot(), 'running', String(pid));
  try {
    fs.writeFileSync(file, '');
  } catch (error) {
    killSession(pid);
    throw error;
  }
  return () => fs.rmSync(file, { force: true });
}

export function killGroup(pid: number): void {
  kill(-pid);
}

/** Also kills what `timeout` and `set -m` moved to other process groups. It is slower, since it starts pkill. */
export function killSession(...leaders: number[]): void {
  leaders.forEach(killGroup);
  if (leaders.length > 0) execaSync('pkill', ['-KILL', '-s', leaders.join()], QUIET);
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

/** Leaves a `temporaryPath` to the cleanup process, so that the next script need not wait for the disk. */
export function removeFolderSoon(folder: string): void {
  cleaner.write(`${path.basename(folder)}\n`);
}

/** Makes the temporary folder, and starts the process that kills the scripts and removes it if seatrial is killed. */
function startCleaner(): string {
  const folder = tmp.dirSync({ prefix: 'seatrial', keep: true }).name;
  const running = path.join(folder, 'running');
  fs.mkdirSync(running);
  const script = shimScript('cleanup.sh');
  const child = execa('/bin/sh', [script, folder], { ...QUIET, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  cleaner = (child.stdin as Socket).unref().on('error', () => {});
  child.unref();
  process.once('exit', () => {
    if (!fs.existsSync(running)) return;
    killSession(...fs.readdirSync(running).map(Number));
    const all = lingering.size > 0 ? fs.readdirSync(folder).map((name) => path.join(folder, name)) : [folder];
    for (const each of all) if (!lingering.has(each)) removeFolder(each);
  });
  return folder;
}
