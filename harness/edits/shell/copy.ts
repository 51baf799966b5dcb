import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';
import { isReadable } from '../../system/files.ts';
import { removeFolder, temporaryFolder } from '../../system/cleanup.ts';
import { foldersOf } from '../../case/case-paths.ts';
import type { Case } from '../../case/case.ts';

/** How much of a case's folders is copied, nearest files first. The rest is linked. */
const BUDGET = { entries: 1000, bytes: 16 << 20 };
const NEVER_COPIED = ['.git', 'node_modules'];

/** New texts for files, by real path, and for embedded scripts, by their own text. */
export interface Edits {
  files: Map<string, string>;
  embedded: Map<string, string>;
}

export function noEdits(): Edits {
  return { files: new Map(), embedded: new Map() };
}

/**
 * Calls `work` with a case that sees edited copies of the user's files. The copies are in a mirror of the whole file
 * system, where everything else is a link to the original, so relative paths still work.
 */
export function withCopy<T>(testCase: Case, edits: Edits, work: (copy: Case) => Promise<T>): Promise<T> {
  return withMirror(foldersOf(testCase), edits, (root) => {
    const view = {
      file: (file: string) => path.join(root, file),
      embedded: (text: string) => edits.embedded.get(text) ?? text,
      edited: [...edits.files.keys()],
    };
    return work({ ...testCase, view });
  });
}

/** Calls `work` with the root of such a mirror, in which the edited files and `folders` are copies. */
export async function withMirror<T>(folders: string[], edits: Edits, work: (root: string) => Promise<T>): Promise<T> {
  const root = temporaryFolder();
  try {
    const used = folders.filter((file) => fs.existsSync(file));
    const copied = [...edits.files.keys(), ...contentsOf(used.map((file) => fs.realpathSync(file)))];
    mirror('/', root, new Set(copied.flatMap(withAncestors)), edits.files);
    return await work(root);
  } catch (error) {
    // The user knows the file by its own path.
    if (error instanceof InputError) error.message = error.message.replaceAll(`${root}/`, '/');
    throw error;
  } finally {
    removeFolder(root);
  }
}

/** Some files and folders, and as much of what is inside them as the budget allows. */
export function contentsOf(roots: string[]): string[] {
  const found = new Set(roots);
  let bytes = 0;
  for (const folder of found) {
    for (const entry of entriesOf(folder)) {
      if (found.size >= BUDGET.entries) return [...found];
      const file = path.join(folder, entry.name);
      if (NEVER_COPIED.includes(entry.name) || !(entry.isFile() || entry.isDirectory()) || !isReadable(file)) continue;
      const size = entry.isFile() ? (fs.statSync(file, { throwIfNoEntry: false })?.size ?? Infinity) : 0;
      if (bytes + size > BUDGET.bytes) continue;
      bytes += size;
      found.add(file);
    }
  }
  return [...found];
}

function mirror(folder: string, root: string, copied: Set<string>, texts: Map<string, string>): void {
  const entries = entriesOf(folder);
  // A folder such as /tmp may have too many entries to mirror, and one such as /home may not be readable.
  for (const entry of entries.length > BUDGET.entries * 2 ? [] : entries) {
    const file = path.join(folder, entry.name);
    if (copied.has(file)) continue;
    const target = entry.isSymbolicLink() ? fs.readlinkSync(file) : undefined;
    fs.symlinkSync(target?.replace(/^\//, () => `${root}/`) ?? file, path.join(root, file));
  }
  for (const file of copied) {
    if (path.dirname(file) !== folder) continue;
    const [copy, stats, text] = [path.join(root, file), fs.statSync(file), texts.get(file)];
    if (stats.isDirectory()) {
      fs.mkdirSync(copy);
      mirror(file, root, copied, texts);
    } else if (stats.isFile()) {
      fs.writeFileSync(copy, text ?? fs.readFileSync(file), { mode: stats.mode });
    } else {
      fs.symlinkSync(file, copy);
    }
  }
}

function withAncestors(file: string): string[] {
  return file === '/' ? [] : [file, ...withAncestors(path.dirname(file))];
}

function entriesOf(folder: string): fs.Dirent[] {
  return isReadable(folder) && fs.statSync(folder).isDirectory() ? fs.readdirSync(folder, { withFileTypes: true }) : [];
}
