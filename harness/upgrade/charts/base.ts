import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { InputError } from '../../../fakes/values/errors.ts';
import { temporaryFolder } from '../../system/cleanup.ts';
import { isFile } from '../../system/files.ts';
import { shownPath } from '../../system/read-file.ts';
import { findCharts, type FoundChart } from './find.ts';

/** The charts that some paths held at a git revision. The whole tree is checked out, since charts link to libraries. */
export async function chartsAtRevision(paths: string[], revision: string): Promise<FoundChart[]> {
  const trees = new Map<string, string>();
  const charts: FoundChart[] = [];
  for (const given of paths.map((each) => fs.realpathSync(each))) {
    const root = await git(isFile(given) ? path.dirname(given) : given, ['rev-parse', '--show-toplevel']).catch(
      (error: Error) => {
        throw new InputError(`--base ${revision}: ${shownPath(given)} is in no git repository (${error.message})`);
      },
    );
    const tree = trees.get(root) ?? (await checkOut(root, revision));
    trees.set(root, tree);
    const old = path.join(tree, path.relative(root, given));
    if (fs.existsSync(old))
      charts.push(...(await findCharts([old], (file) => `${revision}:${path.relative(tree, file)}`)));
  }
  if (charts.length > 0) return charts;
  throw new InputError(`--base ${revision}: that revision has no ${paths.map(shownPath).join(' and no ')}`);
}

async function checkOut(root: string, revision: string): Promise<string> {
  const commit = await git(root, [
    'rev-parse',
    '--verify',
    '--quiet',
    '--end-of-options',
    `${revision}^{commit}`,
  ]).catch(() => {
    throw new InputError(`--base ${revision}: git knows no such revision (in a shallow clone, fetch it first)`);
  });
  const folder = temporaryFolder();
  // With an index of its own, git leaves the user's index and files alone.
  const env = { GIT_INDEX_FILE: path.join(folder, 'index') };
  await git(root, ['read-tree', '--no-sparse-checkout', commit], env);
  await git(root, ['checkout-index', '--all', `--prefix=${folder}/tree/`], env);
  return path.join(folder, 'tree');
}

async function git(cwd: string, args: string[], env = {}): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await execa('git', args, { cwd, env, reject: false });
  if (failed) throw new InputError(stderr || shortMessage);
  return stdout;
}
