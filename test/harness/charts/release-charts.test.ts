import { expect, onTestFinished, test, vi } from 'vitest';
import { Cluster } from '../../../fakes/cluster/cluster.ts';
import { toSecret } from '../../../fakes/helm/engine/release.ts';
import { ReleaseCharts } from '../../../harness/charts/release-charts.ts';

const found = (names) =>
  names.split(' ').flatMap((name) => (name ? { name, version: '1.0.0', path: `/${name}`, shown: name } : []));
const release = (chart, installed, namespace = 'a') => ({
  metadata: { name: 'x', namespace },
  spec: { chart: { spec: { chart } } },
  status: { history: installed ? [{ chartName: installed }] : [] },
});
const planOf = (old, next, more) => ({
  old: found(old),
  new: found(next),
  use: {},
  loader: { load: ({ name }) => name },
  selects: () => true,
  ...more,
});

async function chartsOf(plan, each, state = []) {
  const [charts, api] = [new ReleaseCharts(plan), new Cluster(state, Date.now)];
  charts.note(api, each);
  return `${(await charts.oldChart(api, each)) ?? 'none'} ${(await charts.newChart(api, each)) ?? 'none'}`;
}

test.each([
  ['one chart a side', planOf('db', 'db2'), release('web'), 'db db2'],
  ['one chart a side, and no selection', planOf('db', 'db', { selects: undefined }), release('web'), 'none none'],
  ['one old chart and several new ones', planOf('db', 'db web'), release('web'), 'none web'],
  ['several old charts and one new one', planOf('db web', 'db'), release('web'), 'web none'],
  ['no old chart', planOf('', 'db'), release('web'), 'none none'],
  ['a status that records the old chart', planOf('db', 'db2'), release('pinned', 'db'), 'db db2'],
  ['a status that records another chart', planOf('db', 'db'), release('web', 'web'), 'none none'],
  ['`use` against its status', planOf('db', 'db2', { use: { web: 'db2' } }), release('web', 'web'), 'db db2'],
])('the charts of a selected release, with %s', async (_, plan, each, expected) =>
  expect(await chartsOf(plan, each)).toBe(expected),
);

test.each([
  ['db', 'db db'],
  ['web', 'none none'],
])('a lone chart db is for a selected release whose Secret has %s: %s', async (name, expected) => {
  const stored = { name: 'x', namespace: 'a', version: 1, info: { status: 'deployed' }, chart: { metadata: { name } } };
  expect(await chartsOf(planOf('db', 'db'), release('pinned'), [toSecret(stored)])).toBe(expected);
});

test('a lone chart for releases that name different charts gets a warning', async () => {
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  const [charts, api] = [new ReleaseCharts(planOf('db', 'db2')), new Cluster([], Date.now)];
  for (const name of ['db', './charts/db2', 'web']) await charts.newChart(api, release(name));
  expect(stderr.mock.calls.join('')).toMatch(/^[^\n]*name both db2 and web, but all get the chart db2\n$/);
});

test('one reference may stand for other charts in other namespaces', async () => {
  const [charts, api] = [new ReleaseCharts(planOf('db web', 'db web')), new Cluster([], Date.now)];
  const releases = [release('main', 'db', 'a'), release('main', 'web', 'b')];
  for (const each of releases) charts.note(api, each);
  expect(await Promise.all(releases.map((each) => charts.newChart(api, each)))).toEqual(['db', 'web']);
});
