import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';

export const ROOT = path.resolve(import.meta.dirname, '..');
export const CLI = path.join(ROOT, 'dist/cli.cjs');

/**
 * A temporary project for one test. A file that is no text is written as JSON; one with a shebang can be run.
 * A concurrent test passes its context.
 */
export function project(files = {}, context = { onTestFinished }) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'project-')));
  context.onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  const write = (name, content) => {
    const text = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text, { mode: String(text).startsWith('#!') ? 0o755 : 0o644 });
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    folder,
    write,
    read: (name) => fs.readFileSync(path.join(folder, name), 'utf8'),
    seatrial: (args, options = {}) =>
      execa(process.execPath, [CLI, ...args], { cwd: folder, reject: false, stripFinalNewline: false, ...options }),
  };
}
