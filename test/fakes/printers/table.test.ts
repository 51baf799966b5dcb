import { expect, test } from 'vitest';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { printTable, TABLES } from '../../../fakes/printers/table.ts';

const NOW = Date.parse('2030-01-01T00:00:00Z');
const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString();
const cells = (name, object) => {
  const [plural, ...group] = name.split('.');
  const type = { plural, group: group.join('.'), kind: 'Any', custom: false };
  return printTable(type, [object], { noHeaders: true, wide: true, now: NOW }).trimEnd().split(/ {3,}/);
};

test.each([
  [-5, '<invalid>'],
  [119, '119s'],
  [120, '2m'],
  [599, '9m59s'],
  [10_799, '179m'],
  [10_860, '3h1m'],
  [47 * 3600, '47h'],
  [49 * 3600, '2d1h'],
  [729 * 86_400, '729d'],
  [731 * 86_400, '2y1d'],
])('an object made %i seconds ago is %s old', (seconds, age) => {
  expect(cells('configmaps', { metadata: { name: 'a', creationTimestamp: ago(seconds) } })).toEqual(['a', '0', age]);
});

test('a pod that is being deleted is Terminating, and says when it last restarted', () => {
  const containerStatuses = [{ restartCount: 2, lastState: { terminated: { finishedAt: ago(330) } } }];
  const pod = { metadata: { name: 'a', deletionTimestamp: ago(1) }, status: { phase: 'Running', containerStatuses } };
  expect(cells('pods', pod).slice(2, 4)).toEqual(['Terminating', '2 (5m30s ago)']);
});

test.each([...TABLES.keys()].filter((name) => !name.endsWith('.autoscaling')))(
  '%s prints a seed that has only a name',
  (name) => {
    const row = cells(name, { metadata: { name: 'bare' } });
    expect(row).toContain('bare');
    expect(row.join()).not.toMatch(/undefined|NaN|\[object/);
  },
);

test('a built-in type without a table is not guessed at', () => {
  expect(() => cells('flowschemas.flowcontrol.apiserver.k8s.io', { metadata: { name: 'a' } })).toThrow(NotModelled);
});
