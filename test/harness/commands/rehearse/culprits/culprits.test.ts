import { expect, test } from 'vitest';
import { chain, object, rehearse, release, stamp } from '../fleet.ts';

const culprits = ({ findings }) => findings.filter(({ type }) => type === 'culprit');
const fleet = (size, odd, values = {}) =>
  Array.from({ length: size }, (_, i) => release(`t${i % 9}/db-${i}`, odd[i] ?? values));
const INDEXES = `kubectl get hr -A -o json | jq '.items[].spec.values.size' >/dev/null`;

test('each different error has a case of its own', async () => {
  const { cluster } = await rehearse(chain({ 1: INDEXES }), [stamp(1), ...fleet(6, { 1: 'x', 2: 7, 5: 'y' })]);
  expect(culprits(cluster).map(({ repro }) => repro.replace(/.*\//, ''))).toEqual(
    [1, 1, 2].map((number) => `state-1-${number}.case.yaml`),
  );
});

test('a release that the script needs is not mistaken for a cure', async () => {
  const files = chain({ 1: `kubectl -n t0 get hr db-0; ${INDEXES}` });
  const { cluster } = await rehearse(files, [stamp(1), ...fleet(8, { 1: 'x', 7: 'y' })]);
  expect(culprits(cluster).flatMap(({ objects }) => objects)).toEqual(['HelmRelease/t1/db-1', 'HelmRelease/t7/db-7']);
});

test('objects of any kind that fail only together are named together', async () => {
  const maps = [1, 2, 3, 1, 4].map((port, i) => object('ConfigMap', `a/c${i}`, { data: { port: String(port) } }));
  const files = chain({
    1: `kubectl -n a get cm -o json | jq -e '[.items[].data.port] | length == (unique | length)'`,
  });
  const { messages } = await rehearse(files, [stamp(1), ...maps]);
  expect(messages('culprit')).toEqual(['ConfigMap/a/c0 and ConfigMap/a/c3 together: exit 1']);
});

test('nobody is blamed for an abort that needs no release, nor with --no-bisect', async () => {
  const state = [stamp(1), ...fleet(4, { 1: 'x' })];
  const { messages } = await rehearse(chain({ 1: 'kubectl get hr -A -o name >&2; false' }), state);
  expect([messages('culprit'), messages('note')]).toEqual([[], [expect.stringContaining('also aborts without')]]);
  expect((await rehearse(chain({ 1: INDEXES }), state, ['--no-bisect'])).messages('culprit')).toEqual([]);
});

test('a fault that strikes every release is told from a sample', async () => {
  const { messages } = await rehearse(chain({ 1: INDEXES }), [stamp(1), ...fleet(500, {}, 'odd')]);
  expect(messages('culprit')).toHaveLength(24);
  expect(messages('note')).toEqual([expect.stringContaining('the other 476 HelmReleases were not')]);
});
