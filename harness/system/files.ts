import fs from 'node:fs';
import path from 'node:path';
import { inNumericOrder } from '../../fakes/values/text.ts';
import { orElse } from './or-else.ts';

/** As many links as Linux follows in one path. */
const MAX_LINKS = 40;

/** Undefined if a path leads nowhere, for whatever reason. */
export function statOf(file: string): fs.Stats | undefined {
  return orElse(() => fs.statSync(file, { throwIfNoEntry: false }), undefined);
}

export function isFile(file: string): boolean {
  return statOf(file)?.isFile() ?? false;
}

export function isFolder(file: string): boolean {
  return statOf(file)?.isDirectory() ?? false;
}

export function isReadable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** A repository's files, but for hidden ones and packages. Nearest first, so a chart comes before those that it bundles. */
export function filesUnder(root: string, { skipped = [] as string[], mostFolders = Infinity }): string[] {
  const [folders, files] = [[root], [] as string[]];
  for (const folder of folders) {
    for (const entry of entriesOf(folder).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (/^(\.|node_modules$)/.test(entry.name) || skipped.includes(entry.name)) continue;
      if (!entry.isDirectory()) files.push(path.join(folder, entry.name));
      else if (folders.length < mostFolders) folders.push(path.join(folder, entry.name));
    }
  }
  return files;
}

/** Empty for a file, and for a folder that cannot be read. */
export function entriesOf(folder: string): fs.Dirent[] {
  return isFolder(folder) && isReadable(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [];
}

/** Whether an absolute path is a folder, or lies in it. */
export function isWithin(file: string, folder: string): boolean {
  return `${file}/`.startsWith(folder.replace(/\/?$/, '/'));
}

/** Where a path leads, or will lead once the file is made. As in the kernel, `..` after a link starts at its target. */
export function realPath(file: string, links = MAX_LINKS): string {
  if (fs.existsSync(file) || path.dirname(file) === file) return fs.realpathSync.native(file);
  const folder = realPath(path.dirname(file), links);
  const own = path.join(folder, path.basename(file));
  const target = orElse(() => fs.readlinkSync(own), undefined);
  if (target === undefined || links === 0) return own;
  return orElse(() => realPath(path.isAbsolute(target) ? target : `${folder}/${target}`, links - 1), own);
}

export function textOrNothing(file: string): string {
  return orElse(() => fs.readFileSync(file, 'utf8'), '');
}

/** A file, or the files in a folder. One that holds the working folder also holds outputs, so it stands for none. */
export function filesOfInput(input: string): string[] {
  if (!isFolder(input)) return [input];
  if (isWithin(process.cwd(), realPath(input))) return [];
  return entriesOf(input).flatMap((entry) => {
    const file = path.join(input, entry.name);
    return /^(\.git|node_modules)$/.test(entry.name) ? [] : entry.isDirectory() ? filesOfInput(file) : file;
  });
}

/** The files that match an absolute path with `*`, `?` and `[…]`, in numeric order (9 before 10). */
export function glob(pattern: string): string[] {
  if (fs.existsSync(pattern) || !/[*?[]/.test(pattern)) return [pattern];
  const name = path
    .basename(pattern)
    .replace(/\[[\w-]+\]|\W/g, (part) => ({ '*': '.*', '?': '.' })[part] ?? literal(part));
  const matcher = new RegExp(`^${name.startsWith('\\.') ? '' : '(?!\\.)'}${name}$`, 's');
  return glob(path.dirname(pattern)).flatMap((folder) => {
    const names = isFolder(folder) ? fs.readdirSync(folder).filter((entry) => matcher.test(entry)) : [];
    return names.sort(inNumericOrder).map((entry) => path.join(folder, entry));
  });
}

function literal(part: string): string {
  return part.length === 1 ? `\\${part}` : part;
}

/** A path, its folder, that one's folder, and so on. */
export function upFrom(start: string): string[] {
  const folders = [path.resolve(start)];
  for (const folder of folders) if (folder !== path.dirname(folder)) folders.push(path.dirname(folder));
  return folders;
}

/** The root of the git repository that a path is in. */
export function repositoryOf(start: string): string | undefined {
  return upFrom(start).find((folder) => fs.existsSync(path.join(folder, '.git')));
}
