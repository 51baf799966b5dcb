import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../../system/cleanup.ts';
import { findProgram } from '../../system/programs.ts';

/** Where the machine's own root is, seen from inside. */
const HOST = '/.host';
const roots = new Map<string, string[]>();
let trouble: string | null | undefined;

/** Why bubblewrap cannot be used here, or null if it can. */
export function whyNoSandbox(): string | null {
  if (trouble !== undefined) return trouble;
  if (findProgram('bwrap') === undefined) return (trouble = 'bubblewrap (bwrap) is not installed');
  const { status, stderr } = spawnSync('bwrap', ['--dev-bind', '/', '/', '--unshare-net', '/bin/sh', '-c', ':'], {
    encoding: 'utf8',
  });
  return (trouble = status === 0 ? null : `bubblewrap does not work here (${stderr.trim()})`);
}

/** The words that run a command with no network, and with files and folders at other absolute paths. */
export function sandboxCommand(mounts: Record<string, string>, cwd: string): string[] {
  const binds = Object.entries(mounts)
    .map(([target, source]) => ({
      target: withRealParent(target),
      source,
      isFolder: fs.statSync(source).isDirectory(),
    }))
    .sort((a, b) => a.target.length - b.target.length);
  const targets = new Map(binds.map(({ target, isFolder }) => [target, isFolder]));
  const key = JSON.stringify([...targets]);
  const root = roots.get(key) ?? makeRoot(targets);
  roots.set(key, root);
  const mounted = binds.flatMap(({ source, target }) => ['--bind', source, target]);
  return [findProgram('bwrap') ?? 'bwrap', ...root, ...mounted, '--unshare-net', '--chdir', cwd, '--'];
}

/**
 * Left to itself, bubblewrap would create missing mount points on the machine. So the folders that lead to them are
 * made anew in a root of our own, and everything beside those is the machine's.
 */
function makeRoot(targets: Map<string, boolean>): string[] {
  const root = temporaryFolder();
  const words = ['--ro-bind', root, '/', '--dev-bind', '/', HOST];
  function lay(folder: string): void {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      const real = path.join(folder, entry.name);
      if (targets.has(real) || real === HOST) continue;
      if (!entry.isDirectory()) {
        fs.symlinkSync(entry.isSymbolicLink() ? fs.readlinkSync(real) : HOST + real, root + real);
        continue;
      }
      fs.mkdirSync(root + real);
      if ([...targets.keys()].some((target) => target.startsWith(`${real}/`))) lay(real);
      else words.push('--dev-bind-try', real, real);
    }
  }
  lay('/');
  for (const [target, isFolder] of [[HOST, true] as const, ...targets]) {
    fs.mkdirSync(root + (isFolder ? target : path.dirname(target)), { recursive: true });
    if (!isFolder) fs.writeFileSync(root + target, '');
  }
  return words;
}

/** /bin may be a link to /usr/bin. */
function withRealParent(file: string): string {
  const parent = path.dirname(path.resolve(file));
  return path.join(fs.existsSync(parent) ? fs.realpathSync(parent) : withRealParent(parent), path.basename(file));
}
