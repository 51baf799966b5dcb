import path from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { Cluster } from '../../../fakes/cluster/cluster.ts';
import { chartsAtRevision } from '../../../harness/charts/git.ts';
import { chartSourceOf, chartsNamed, matchingKeys, onlyOne } from '../../../harness/charts/choose.ts';
import { findCharts } from '../../../harness/charts/find.ts';
import { ChartLoader } from '../../../harness/charts/load.ts';
import { planUpgrade } from '../../../harness/charts/plan.ts';
import { needs } from '../../needs.ts';
import { project } from '../../project.ts';
import { chart } from '../upgrade/charts.ts';

const chartNamed = (...args) => onlyOne(chartsNamed(...args));
const found = (files) => findCharts([project(files).folder]);
const dependency = (repository) => `dependencies: [{name: lib, version: 1.0.0, repository: "${repository}"}]`;

test('charts are found at any depth and in packages, but not subcharts and libraries', async () => {
  const { folder } = project({
    ...chart('apps/a'),
    ...chart('apps/a/charts/sub'),
    ...chart('lib', {}, { more: 'type: library' }),
    ...chart('.packed/b', {}, { version: '2.0.0' }),
  });
  execaSync('tar', ['-czf', 'b-2.0.0.tgz', '-C', '.packed', 'b'], { cwd: folder });
  execaSync('tar', ['-czf', 'other.tgz', '-C', 'lib', 'Chart.yaml'], { cwd: folder });
  expect((await findCharts([folder, `${folder}/apps`])).map(({ name, version }) => `${name} ${version}`)).toEqual([
    'a 1.0.0',
    'b 2.0.0',
  ]);
});

test.each([
  [{ 'a/Chart.yaml': 'name: [' }, /a\/Chart.yaml:\d+: /],
  [{ 'a/Chart.yaml': 'version: 1.0.0' }, /a\/Chart.yaml: a chart needs a name/],
  [{ 'a.tgz': 'no archive' }, /a.tgz is a chart that cannot be unpacked/],
  [{ 'a/values.yaml': '' }, /no folder with a Chart.yaml/],
])('a broken chart is named (%#)', (files, message) => expect(found(files)).rejects.toThrow(message));

test('a name means a path, a chart or a folder, and two charts of one name are refused', async () => {
  const charts = await found({ ...chart('x/db'), ...chart('y/db'), ...chart('x/web', {}, { name: 'shop-web' }) });
  const named = (name) => chartNamed(charts, ['none', name])?.path.split('/').slice(-2).join('/');
  expect(['./y/db', 'shop-web', 'web', 'other'].map(named)).toEqual(['y/db', 'x/web', 'x/web', undefined]);
  expect(() => named('db')).toThrow(/two charts are named db, .*x\/db and .*y\/db/);
});

test("a chartRef leads to its source's chart, and `use` for one release beats `use` for its chart", () => {
  const source = {
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: 'OCIRepository',
    metadata: { name: 'pinned', namespace: 'a' },
    spec: { url: 'oci://r/charts/db' },
  };
  const release = {
    metadata: { name: 'x', namespace: 'a' },
    spec: { chartRef: { kind: 'OCIRepository', name: 'pinned' } },
  };
  const own = chartSourceOf(new Cluster([source], Date.now), release);
  expect(own.names).toEqual(['db', 'pinned']);
  expect(
    [{ 'pin*': 'one', 'hr/a/*': 'two' }, { 'pin*': 'one' }, { x: 'one' }].map((use) => matchingKeys(use, release, own)),
  ).toEqual([['hr/a/*', 'pin*'], ['pin*'], []]);
});

test('valuesFiles take the place of values.yaml', async () => {
  const [only] = await found(chart('a', {}, { 'values.yaml': 'own: 1', 'x.yaml': 'm: {a: 1}', 'y.yaml': 'm: {b: 2}' }));
  const values = async (source) =>
    JSON.parse((await new ChartLoader().load(only, source)).loaded.files.get('values.yaml'));
  expect(await values({ valuesFiles: ['x.yaml', 'y.yaml'] })).toEqual({ m: { a: 1, b: 2 } });
  expect(await values({ chart: './a', sourceRef: { kind: 'GitRepository' }, valuesFiles: ['./a/x.yaml'] })).toEqual({
    m: { a: 1 },
  });
  expect(await values({ valuesFiles: ['values.yaml', 'z.yaml'], ignoreMissingValuesFiles: true })).toEqual({ own: 1 });
  await expect(values({ valuesFiles: ['z.yaml'] })).rejects.toThrow('z.yaml, which the chart lacks');
});

test('valuesFiles in a git repository may be hidden by .helmignore', async () => {
  const [only] = await found(chart('a', {}, { '.helmignore': 'ci', 'ci/x.yaml': 'm: 1' }));
  const load = (source) => new ChartLoader().load(only, source);
  const { loaded } = await load({ chart: 'a', sourceRef: { kind: 'GitRepository' }, valuesFiles: ['a/ci/x.yaml'] });
  expect(loaded.files.get('values.yaml').toString()).toBe('{"m":1}');
  await expect(load({ valuesFiles: ['ci/x.yaml'] })).rejects.toThrow('which the chart lacks');
});

test('mistakes in the keys are named', async () => {
  const { folder } = project(chart('a'));
  await expect(planUpgrade({ old: folder })).rejects.toThrow('say where the new charts are');
  await expect(planUpgrade({ new: folder, old: folder, base: 'v1' })).rejects.toThrow('not from both');
  await expect(planUpgrade({ new: folder, use: { x: 'typo' } })).rejects.toThrow('gives x the chart typo');
});

test('a missing helm is named', async () => {
  const { seatrial } = project({ ...chart('a'), 'state.json': { items: [] } });
  const { exitCode, stderr } = await seatrial(['rehearse', '--state=state.json', '--new-charts=a'], {
    env: { SEATRIAL_HELM4: '/none' },
  });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('needs the real helm')]);
});

needs('git')('--base', () => {
  test('reads a revision, borrows an ignored dependency, and leaves the working tree alone', async () => {
    const more = dependency('oci://r');
    const { folder, write } = project({
      ...chart('charts/a', {}, { more }),
      ...chart('charts/a/charts/lib'),
      '.gitignore': 'charts/a/charts',
    });
    const git = (...args) =>
      execaSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: folder }).stdout;
    const charts = [path.join(folder, 'charts')];
    await expect(chartsAtRevision(charts, 'HEAD')).rejects.toThrow('is in no git repository');
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'one']]) git(...args);
    write('charts/a/Chart.yaml', chart('a', {}, { more, version: '2.0.0' })['a/Chart.yaml']);
    const [old] = await chartsAtRevision(charts, 'HEAD');
    const { loaded } = await new ChartLoader({ new: await findCharts(charts) }).load(old, {}, 'old');
    expect([old.version, old.shown, loaded.files.has('charts/lib-1.0.0/Chart.yaml')]).toEqual([
      '1.0.0',
      'HEAD:charts/a',
      true,
    ]);
    expect(git('status', '--short')).toBe(' M charts/a/Chart.yaml');
    await expect(chartsAtRevision(charts, '--help')).rejects.toThrow('git knows no such revision');
  });
});
