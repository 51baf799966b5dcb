import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');

const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), 'bench-'));
process.once('exit', () => fs.rmSync(SCRATCH, { recursive: true, force: true }));

/** A module that saves the process's own use of the machine, which leaves out that of bash, jq and helm. */
export const METER = `process.on('exit', () => require('fs').writeFileSync('usage.json', JSON.stringify(process.resourceUsage())))`;

/** A folder of files that lasts as long as the benchmark. */
export function scratch(files) {
  const folder = fs.mkdtempSync(path.join(SCRATCH, 'files-'));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), typeof content === 'string' ? content : JSON.stringify(content), {
      mode: 0o755,
    });
  }
  return folder;
}

/** The runs that follow get a new cache, which has only the charts that the last one had pulled. */
export function emptyCache() {
  const [last, next] = [process.env.SEATRIAL_CACHE, scratch({})];
  if (last?.startsWith(SCRATCH) && fs.existsSync(`${last}/charts`)) fs.renameSync(`${last}/charts`, `${next}/charts`);
  process.env.SEATRIAL_CACHE = next;
}

/** Runs a program to its end, and throws unless it succeeds. */
export function output(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

export function seatrial(cwd, ...args) {
  return output(cwd, process.execPath, path.join(ROOT, 'dist/cli.cjs'), ...args);
}

/** The CPU time of the whole machine so far, since nobody waits for launchers and so counts theirs. */
export function busyMs() {
  return os.cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0);
}

export function milliseconds(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The median of each measure. They take turns, so that a busy moment falls on all alike. */
export function medians(rounds, measures) {
  const samples = Array.from({ length: rounds }, () => measures.map((measure) => measure()));
  return measures.map((_, i) => samples.map((round) => round[i]).sort((a, b) => a - b)[rounds >> 1]);
}
