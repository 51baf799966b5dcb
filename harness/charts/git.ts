import fs from 'node:fs';
import path from 'node:path';
import { execa, execaSync } from 'execa';
import { InputError, onBadInput } from '../../fakes/values/errors.ts';
import { cached } from '../system/cached.ts';
import { lingeringFolder, temporaryPath } from '../system/cleanup.ts';
import { isFile, isWithin } from '../system/files.ts';
import { shownPath } from '../system/read-file.ts';
import { warn } from '../system/warn.ts';
import { chartPaths, describeChart, type FoundChart } from './find.ts';

const checkouts = new Map<string, Promise<string>>();

export async function git(cwd: string, args: string[], env = {}): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await execa('git', args, { cwd, env, reject: false });
  if (failed) throw new InputError(stderr || shortMessage);
  return stdout;
}

/** Whether git holds a file, or some file of a folder. */
export function isTracked(file: string): boolean {
  return succeedsOn(file, ['--literal-pathspecs', 'ls-files', '--error-unmatch']);
}

export function isIgnored(file: string): boolean {
  return succeedsOn(file, ['check-ignore']);
}

function succeedsOn(file: string, args: string[]): boolean {
  const options = { cwd: path.dirname(file), reject: false, stdio: 'ignore' } as const;
  return !execaSync('git', [...args, '--', `./${path.basename(file)}`], options).failed;
}

/** Writes the files of a commit to a folder, with those of its submodules. */
async function checkOut(repository: string, commit: string, folder: string): Promise<void> {
  // With an index of its own, git leaves the user's index and files alone.
  const env = { GIT_INDEX_FILE: temporaryPath() };
  await git(repository, ['read-tree', '--no-sparse-checkout', commit], env);
  await git(repository, ['checkout-index', '--all', `--prefix=${folder}/`], env);
  const entries = await git(repository, ['ls-files', '--stage', '-z'], env);
  for (const [, own = '', name = ''] of entries.matchAll(/(?:^|\0)160000 (\w+) 0\t([^\0]+)/g)) {
    const target = path.join(folder, name);
    // git leaves an empty folder, which a chart would read as no subchart. A link that leads nowhere is an error there.
    await checkOut(path.join(repository, name), own, target).catch(() => {
      fs.rmSync(target, { recursive: true });
      fs.symlinkSync(`submodule-at-${own}`, target);
    });
  }
}

/** The charts that some paths held at a git revision. The whole tree is checked out, since charts link to libraries. */
export async function chartsAtRevision(paths: string[], revision: string): Promise<FoundChart[]> {
  const charts = new Map<string, FoundChart>();
  for (const each of paths) {
    const given = fs.realpathSync(each);
    const root = await git(isFile(given) ? path.dirname(given) : given, ['rev-parse', '--show-toplevel']).catch(
      (error: Error) => {
        throw new InputError(`--base ${revision}: ${shownPath(given)} is in no git repository (${error.message})`);
      },
    );
    const checkout = await checkOutRevision(root, revision);
    // If the path is a link that git holds, it may have led elsewhere then.
    const old = [path.join(fs.realpathSync(path.dirname(each)), path.basename(each)), given]
      .filter((file) => isWithin(file, root))
      .map((file) => path.join(checkout, path.relative(root, file)))
      .find((file) => fs.existsSync(file));
    for (const file of old ? chartPaths(old) : []) {
      const chart = await describeChart(file, `${revision}:${path.relative(checkout, file)}`).catch(passOver);
      if (chart) charts.set(fs.realpathSync(file), { ...chart, checkout });
    }
  }
  if (charts.size > 0) return [...charts.values()];
  throw new InputError(`--base ${revision}: that revision has no ${paths.map(shownPath).join(' and no ')}`);
}

/** Nobody can mend a past revision, and only the releases of this chart need it. */
function passOver(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
  warn(`an old chart is passed over: ${error.message}`);
}

/** The folder with the files of a revision. Each commit is checked out once. */
export async function checkOutRevision(root: string, revision: string): Promise<string> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
  const commit = await git(root, args).catch(() => {
    throw new InputError(`--base ${revision}: git knows no such revision (in a shallow clone, fetch it first)`);
  });
  return cached(checkouts, `${root}\0${commit}`, async () => {
    const folder = path.join(fs.realpathSync(lingeringFolder()), 'tree');
    await checkOut(root, commit, folder);
    return folder;
  });
}

/**
 * What a pull request is compared with. To merge it does not undo what the default branch has gained since it began, so that
 * counts only as far as the two have in common. Any other revision is what has shipped, whatever its history.
 */
export async function branchPoint(folder: string, revision: string): Promise<string> {
  const ask = (...args: string[]) => git(folder, args).catch(onBadInput(() => ''));
  const [name, own] = await Promise.all([
    ask('rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', revision),
    ask('symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD'),
  ]);
  const branchOf = (ref: string) => /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(ref)?.[1];
  if (![branchOf(own) ?? ['main', 'master']].flat().includes(branchOf(name) ?? '')) return revision;
  const [common, tip, head, branch] = await Promise.all([
    ask('merge-base', name, 'HEAD'),
    ask('rev-parse', name),
    ask('rev-parse', 'HEAD'),
    ask('branch', '--show-current'),
  ]);
  // To check out an old commit is to rehearse a rollback.
  if (!common || common === tip || (common === head && !branch)) return revision;
  warn(`${revision} has commits that this branch lacks, so the base is ${common.slice(0, 12)}, where the two part`);
  return common.slice(0, 12);
}
