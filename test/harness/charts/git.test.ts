import fs from 'node:fs';
import { expect, test } from 'vitest';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { needs } from '../../needs.ts';
import { listing, marked, packaged, repository } from './repository.ts';

const APP = 'charts/app';
const IGNORED = { '.gitignore': '*.tgz' };
const app = (version, dependency, lock) =>
  marked(APP, version, dependency ? [dependency] : [], lock && { 'Chart.lock': listing(lock) });
const pg = (version, files) => packaged(APP, 'pg', version, files);
const vendored = marked(`${APP}/charts/a`, '1.0.0', ['pg 1.0.0']);

function history(before, changes) {
  const made = repository(before);
  const base = made.commit();
  made.change(changes);
  return { ...made, base };
}

needs('git')('at a revision', () => {
  test.each([
    [
      'its folder as it was',
      { ...app('1.0.0', 'pg * file://../../pg'), ...marked('pg', '1.0.0', [], { mark: 'then' }) },
      { 'pg/mark': 'now' },
      ['pg-1.0.0 then'],
    ],
    ['no subchart that was added since', app('1.0.0'), pg('1.0.0'), []],
    ['the package that git holds', { ...app('1.0.0', 'pg 1.x'), ...pg('1.0.0') }, pg('1.1.0'), ['pg-1.0.0']],
    [
      "the new chart's package of the locked version",
      app('1.0.0', 'pg 1.x', 'pg 1.1.0'),
      { ...app('2.0.0', 'pg ^1.1.0', 'pg 1.1.0'), ...pg('1.1.0') },
      ['pg-1.1.0'],
    ],
    [
      'the package of a vendored chart',
      { ...app('1.0.0'), ...vendored },
      { ...app('2.0.0'), ...packaged(`${APP}/charts/a`, 'pg', '1.0.0') },
      ['a-1.0.0', 'a-1.0.0/pg-1.0.0'],
    ],
    [
      'a package that was added by hand',
      { ...app('1.0.0', 'pg 1.0.0'), ...pg('1.0.0'), ...packaged(APP, 'redis', '1.0.0') },
      {},
      ['pg-1.0.0', 'redis-1.0.0'],
    ],
  ])('a chart gets %s', async (_, before, changes, expected) => {
    const { subcharts, warnings, base } = history(before, changes);
    expect([await subcharts('old', base), warnings()]).toEqual([expected, '']);
  });

  test.each([
    [
      'the lock has moved on',
      app('1.0.0', 'pg 1.x', 'pg 1.0.0'),
      { ...app('1.0.0', 'pg 1.x', 'pg 1.1.0'), ...pg('1.1.0') },
      'its dependency pg 1.0.0 is not in its charts folder',
    ],
    [
      'a range has no lock',
      app('1.0.0', 'pg 1.x'),
      { ...app('2.0.0', 'pg 1.x'), ...pg('1.1.0') },
      'no lock file gives',
    ],
    [
      'the lock does not fit',
      app('1.0.0', 'pg 2.0.0', 'pg 1.0.0'),
      { ...app('2.0.0', 'pg 2.0.0', 'pg 2.0.0'), ...pg('2.0.0') },
      'no lock file gives',
    ],
    [
      'the repository has changed',
      app('1.0.0', 'pg 1.0.0'),
      { ...app('2.0.0', 'pg 1.0.0 oci://fork'), ...pg('1.0.0') },
      'pg 1.0.0 is not in its charts folder',
    ],
    [
      'git lacks its folder',
      { ...app('1.0.0', 'pg 1.0.0 file://../../pg'), '.gitignore': 'pg' },
      marked('pg'),
      'neither at file://../../pg',
    ],
    [
      'git ignores a subchart that it does not declare',
      { ...IGNORED, ...app('1.0.0') },
      { ...app('2.0.0'), ...pg('2.0.0') },
      'pg-2.0.0.tgz, which git ignores',
    ],
    [
      'its package and its folder differ',
      { ...app('1.0.0', 'pg * file://../../pg'), ...marked('pg'), ...pg('1.0.0', { mark: 'stale' }) },
      pg('1.0.0'),
      'may or may not be installed',
    ],
    [
      "a vendored chart's dependency has moved on",
      { ...app('1.0.0'), ...vendored },
      { ...marked(`${APP}/charts/a`, '1.0.0', ['pg 2.0.0']), ...packaged(`${APP}/charts/a`, 'pg', '2.0.0') },
      'charts/app/charts/a: its dependency pg 1.0.0',
    ],
  ])('a chart is in doubt if %s', async (_, before, changes, message) => {
    const { subcharts, warnings, base } = history(before, changes);
    const loading = subcharts('old', base);
    await expect(loading).rejects.toThrow(message);
    await expect(loading).rejects.toBeInstanceOf(NotModelled);
    expect(warnings()).toContain('give it with --old-charts');
  });

  test('a chart does not borrow a folder that was vendored since', async () => {
    const { subcharts, commit, base } = history(app('1.0.0', 'pg 1.0.0'), marked(`${APP}/charts/pg`));
    expect(await subcharts('old', base)).toEqual(['pg-1.0.0']);
    commit();
    await expect(subcharts('old', base)).rejects.toThrow('pg 1.0.0 is not in its charts folder');
  });

  test('a chart that has not changed is the new chart, even if its range has no lock', async () => {
    const built = { ...app('1.0.0', 'pg 1.x', 'pg 1.1.0'), ...pg('1.1.0') };
    const { load, warnings, base } = history({ ...IGNORED, ...app('1.0.0', 'pg 1.x') }, built);
    expect((await load('old', base)).digest).toBe((await load('new', base)).digest);
    expect(warnings()).toContain('has not changed');
  });

  test('the package of the only dependency goes with it', async () => {
    const { subcharts, warnings, base } = history(
      { ...IGNORED, ...app('1.0.0', 'pg 1.0.0'), ...pg('1.0.0') },
      app('2.0.0'),
    );
    expect([await subcharts('new', base), warnings()]).toEqual([[], expect.stringContaining('is no dependency')]);
  });

  test('an absolute path does not lead to the files of today', async () => {
    const { folder, change, commit, subcharts } = repository(marked('pg'));
    change(app('1.0.0', `pg * file://${folder}/pg`));
    await expect(subcharts('old', commit())).rejects.toThrow('/pg, which is no part of that revision');
  });

  test('a link leads where it did then', async () => {
    const { folder, commit, load } = repository({ ...marked('one/app'), ...marked('two/app', '2.0.0') });
    fs.symlinkSync('one', `${folder}/charts`);
    const base = commit();
    fs.unlinkSync(`${folder}/charts`);
    fs.symlinkSync('two', `${folder}/charts`);
    expect((await load('old', base)).version).toBe('1.0.0');
  });

  test('a submodule is as it was then, or else the chart is in doubt', async () => {
    const inner = `${APP}/charts/pg`;
    const { git, commit, change, subcharts } = repository({
      ...app('1.0.0'),
      ...marked(inner, '1.0.0', [], { mark: 'then' }),
    });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'one']]) git('-C', inner, ...args);
    const base = commit();
    change({ [`${inner}/mark`]: 'now' });
    expect(await subcharts('old', base)).toEqual(['pg-1.0.0 then']);
    change({ [`${inner}/.git`]: null });
    // Each commit is checked out only once.
    git('commit', '--allow-empty', '-m', 'two');
    await expect(subcharts('old', 'HEAD')).rejects.toThrow('link charts/pg leads nowhere');
  });

  test('a broken chart does not stop the others', async () => {
    const { load, warnings, base } = history({ ...app('1.0.0'), 'charts/b/Chart.yaml': 'name: [' }, marked('charts/b'));
    expect([(await load('old', base)).version, warnings()]).toEqual([
      '1.0.0',
      expect.stringContaining('b/Chart.yaml:1'),
    ]);
  });
});
