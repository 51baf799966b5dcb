import fs from 'node:fs';
import path from 'node:path';
import { fileScript, type ShellScript } from '../../edits/shell/shell-script.ts';
import { sourcedFiles } from '../../edits/shell/sourced-files.ts';
import { isShell } from '../../edits/shell/syntax.ts';
import { isFile, isReadable } from '../../system/files.ts';

const SKIPPED_NAMES = /^(\..*|node_modules|vendor)$/;
const MAX_SCRIPT_BYTES = 1 << 20;

/** Every file under a folder, except hidden files and dependencies. */
export function filesUnder(folder: string): string[] {
  const entries = isReadable(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [];
  return entries
    .filter(({ name }) => !SKIPPED_NAMES.test(name))
    .flatMap((entry) => {
      const file = path.join(folder, entry.name);
      return entry.isDirectory() ? filesUnder(file) : [file];
    });
}

/** The text of a file, if it is a shell script. */
export function shellText(file: string): string | undefined {
  if (!isFile(file) || !isReadable(file) || fs.statSync(file).size > MAX_SCRIPT_BYTES) return undefined;
  const text = fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  return isShell(file, text) ? text : undefined;
}

/** Parses some scripts, and the files that they source. */
export function withSourced(files: string[], mounts: Record<string, string>): ShellScript[] {
  const found = new Set(files);
  const scripts: ShellScript[] = [];
  for (const file of found) {
    const script = fileScript(file, shellText(file) ?? '');
    scripts.push(script);
    for (const sourced of sourcedFiles(script.tree, [path.dirname(file)], { script: { path: file }, mounts }))
      if (sourced.file) found.add(sourced.file);
  }
  return scripts;
}
