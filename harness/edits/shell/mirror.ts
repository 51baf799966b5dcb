import fs from 'node:fs';
import path from 'node:path';
import { cached } from '../../system/cached.ts';
import { removeFolder, temporaryFolder, temporaryPath } from '../../system/cleanup.ts';
import { entriesOf, isReadable, isWithin, statOf } from '../../system/files.ts';
import { shownPath } from '../../system/read-file.ts';
import { warn } from '../../system/warn.ts';

/** What each mirror copies, and puts back after every run. */
const NEAR = { entries: 1000, bytes: 16 << 20 };
/** What is copied once, for all mirrors to share. */
const FAR = { entries: 10_000, bytes: 256 << 20 };
const PASSED_OVER = /\/(\.git|\.git\/objects|node_modules|seatrial-\d+-\w{12})$/;
const MOST_IDLE = 32;

const idle: { key: string; mirror: Mirror }[] = [];
const farCopies = new Map<string, Mirror>();

export interface Scope {
  /** The files and folders to copy first. */
  near: string[];
  /** The folders into which no link of the mirror may lead. */
  guarded: string[];
}

/**
 * A stand-in for the whole file system, in which relative paths lead where they did. Some files are copies, and all
 * beside them and beside their folders are links.
 */
export class Mirror {
  root = temporaryFolder();
  /** Each path, after its folder, with the target of its link unless it is a copy. */
  readonly #plan = new Map<string, string | undefined>([['/', undefined]]);
  readonly #originals: Map<string, string>;
  readonly #versions = new Map<string, string>();
  /** git reads the objects of an alternate, and never writes there. So a copied `.git` needs none of its own. */
  readonly #alternates = new Map<string, string>();

  /** `targetOf` says where a path that is not copied leads, if anywhere. */
  constructor(copied: string[], targetOf: (file: string) => string | undefined) {
    this.#originals = new Map(copied.map((file) => [file, versionOf(file)]));
    for (const git of copied.filter((file) => file.endsWith('/.git') && statOf(`${file}/objects`)))
      this.#alternates.set(`${git}/objects/info/alternates`, `${git}/objects\n`);
    const all = new Set([...copied, ...this.#alternates.keys()].flatMap(withAncestors));
    for (const file of all) this.#plan.set(file, undefined);
    for (const folder of ['/', ...all]) {
      const entries = entriesOf(folder);
      // A folder on the way, such as /tmp, may have too many entries to mirror.
      if (entries.length > NEAR.entries * 2 && !this.#originals.has(folder)) continue;
      for (const entry of entries) {
        const file = path.join(folder, entry.name);
        const target = all.has(file) ? undefined : entry.isSymbolicLink() ? innerTarget(file) : targetOf(file);
        if (target !== undefined) this.#plan.set(file, target);
      }
    }
  }

  get isOutdated(): boolean {
    return [...this.#originals].some(([file, version]) => versionOf(file) !== version);
  }

  /** Undoes whatever a script did. The files in `texts` get that text in place of their own. */
  reset(texts: Map<string, string>): void {
    const folders: string[] = [];
    for (const [file, target] of this.#plan) {
      const [copy, text] = [path.join(this.root, file), texts.get(file) ?? this.#alternates.get(file)];
      if (text === undefined && this.#versions.get(file) === versionOf(copy)) continue;
      const original = statOf(file);
      if (target === undefined && text === undefined && (original?.isDirectory() ?? true)) {
        if (fs.lstatSync(copy, { throwIfNoEntry: false })?.isDirectory()) fs.chmodSync(copy, 0o755);
        else replace(copy, () => fs.mkdirSync(copy));
        const strays = fs.readdirSync(copy).filter((name) => !this.#plan.has(path.join(file, name)));
        for (const name of strays) removeFolder(path.join(copy, name));
        folders.push(file);
        continue;
      }
      replace(copy, () => {
        if (text !== undefined) fs.writeFileSync(copy, text, { mode: original?.mode });
        else if (target !== undefined || !original?.isFile()) fs.symlinkSync(target ?? file, copy);
        else fs.copyFileSync(file, copy, fs.constants.COPYFILE_FICLONE);
      });
      this.#record(file, target === undefined ? original : undefined);
    }
    for (const folder of folders) this.#record(folder, statOf(folder));
  }

  /** A script may put its own path in the cluster. One that differs in every run is known to mean nothing. */
  move(): void {
    fs.renameSync(this.root, (this.root = temporaryPath()));
    this.#versions.delete('/');
  }

  /** A copy gets a time in the past, so that any write changes it, however coarse the clock. */
  #record(file: string, original: fs.Stats | undefined): void {
    const copy = path.join(this.root, file);
    const time = Math.min(original?.mtimeMs ?? 0, Date.now() - 2000) / 1000;
    fs.lutimesSync(copy, time, time);
    this.#versions.set(file, versionOf(copy));
  }
}

/** Calls `work` with a mirror that no other work uses meanwhile. Mirrors are used again, since making one is slow. */
export async function withMirror<T>(
  { near, guarded }: Scope,
  texts: Map<string, string>,
  work: (mirror: Mirror) => Promise<T>,
): Promise<T> {
  const key = JSON.stringify([near, guarded, [...texts.keys()]]);
  const index = idle.findIndex((each) => each.key === key);
  let mirror = index < 0 ? undefined : idle.splice(index, 1)[0]?.mirror;
  if (mirror?.isOutdated) mirror = void removeFolder(mirror.root);
  // Each mirror has a `.git` of its own, since git lets only one process commit at a time.
  const gits = guarded.map((folder) => path.join(folder, '.git')).filter((git) => statOf(git));
  mirror ??= new Mirror([...texts.keys(), ...contentsOf([...near, ...guarded]), ...contentsOf(gits, FAR)], (file) => {
    if (gits.some((git) => isWithin(file, git))) return undefined;
    const folder = guarded.find((each) => isWithin(file, each));
    return folder === undefined ? file : path.join(cached(farCopies, folder, () => farCopy(folder)).root, file);
  });
  mirror.move();
  mirror.reset(texts);
  try {
    return await work(mirror);
  } finally {
    idle.unshift({ key, mirror });
    for (const old of idle.splice(MOST_IDLE)) removeFolder(old.mirror.root);
  }
}

/** Some files and folders, and what is in them, nearest first. A folder within is taken only if its entries fit. */
export function contentsOf(roots: string[], budget = NEAR): string[] {
  const found = new Set(roots);
  const folders = roots.map((folder) => ({ folder, entries: entriesOf(folder) }));
  let count = folders.reduce((sum, { entries }) => sum + Math.min(entries.length, budget.entries / 2), 0);
  let bytes = 0;
  for (const { folder, entries } of folders) {
    for (const entry of entries) {
      if (found.size >= budget.entries) return [...found];
      const file = path.join(folder, entry.name);
      if (found.has(file) || PASSED_OVER.test(file) || !(entry.isFile() || entry.isDirectory())) continue;
      const inner = entry.isDirectory() && count < budget.entries ? entriesOf(file) : undefined;
      const size = entry.isFile() ? (statOf(file)?.size ?? Infinity) : 0;
      const fits = entry.isFile() ? bytes + size <= budget.bytes : inner && count + inner.length <= budget.entries;
      if (!fits || !isReadable(file)) continue;
      if (inner) folders.push({ folder: file, entries: inner });
      count += inner?.length ?? 0;
      bytes += size;
      found.add(file);
    }
  }
  return [...found];
}

/** What does not fit is left out, since a script would write through a link. */
function farCopy(folder: string): Mirror {
  const leftOut: string[] = [];
  const mirror = new Mirror(contentsOf([folder], FAR), (file) => {
    if (!isWithin(file, folder) || path.basename(file) === 'node_modules') return file;
    const stats = isReadable(file) && !PASSED_OVER.test(file) ? statOf(file) : undefined;
    if (stats?.isFile() || stats?.isDirectory()) leftOut.push(file);
  });
  mirror.reset(new Map());
  if (leftOut[0] !== undefined)
    warn(
      `scripts run on a copy of ${folder} with at most ${FAR.entries} files and ${FAR.bytes >> 20} MiB. ` +
        `What does not fit, such as ${shownPath(leftOut[0])}, is there only if a script names it`,
    );
  return mirror;
}

/** A link's own target. An absolute one is made relative, so that it stays in the mirror. */
function innerTarget(link: string): string | undefined {
  const target = fs.readlinkSync(link);
  return path.isAbsolute(target) ? path.relative(path.dirname(link), target) || '.' : target;
}

function replace(copy: string, make: () => void): void {
  if (fs.lstatSync(copy, { throwIfNoEntry: false })) removeFolder(copy);
  make();
}

function versionOf(file: string): string {
  const { ino, mode, size, mtimeMs } = fs.lstatSync(file, { throwIfNoEntry: false }) ?? {};
  return `${ino} ${mode} ${size} ${mtimeMs}`;
}

function withAncestors(file: string): string[] {
  return file === '/' ? [] : [...withAncestors(path.dirname(file)), file];
}
