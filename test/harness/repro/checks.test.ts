import { expect, test } from 'vitest';
import { fieldCheck, objectCheck, referenceTo } from '../../../harness/repro/checks.ts';

const object = {
  apiVersion: 'example.com/v1',
  kind: 'Service',
  metadata: { namespace: 'a', name: 'b', deletionTimestamp: '2026-01-01T00:00:00Z' },
  spec: { size: 1, note: 'at 10:00', hosts: ['x', 'y'], keys: { 'a b': 1, "it's": 2 } },
};

test.each([
  [['spec', 'size'], '$.spec.size', 1],
  [['spec', 'gone'], '$.spec.gone', { absent: true }],
  [['spec', 'hosts', 1], '$.spec.hosts[1]', 'y'],
  [['spec', 'keys', 'a b'], "$.spec.keys['a b']", 1],
  [['spec', 'keys', "it's"], '$.spec.keys', { equals: object.spec.keys }],
  [['metadata', 'deletionTimestamp'], '$.metadata.deletionTimestamp', { present: true }],
])('the field %j is checked at %s', (path, jsonPath, check) => {
  expect(fieldCheck(object, path)).toEqual([jsonPath, check]);
});

test('a field that varies between runs is not pinned to one value', () => {
  const varying = { along: (_, path) => [path[1] === 'note' ? { pattern: /^at \S*$/ } : {}] };
  const fields = ['size', 'note', 'hosts'].map((key) => ({ path: ['spec', key] }));
  expect(objectCheck(object, fields, varying)).toEqual({
    '$.metadata.deletionTimestamp': { present: true },
    '$.spec.size': { present: true },
    '$.spec.note': { matches: '^at \\S*$' },
    '$.spec.hosts.length': 2,
  });
  expect([objectCheck(object, []), objectCheck(undefined, fields)]).toEqual([
    { '$.metadata.deletionTimestamp': { present: true } },
    'absent',
  ]);
  expect(objectCheck({ ...object, metadata: { name: 'a' } }, [])).toBe('present');
});

test('a reference has the group only when the kind alone means another type', () => {
  const names = ['example.com', ''].map((group) => referenceTo(object, { resolve: () => ({ group }) }));
  expect(names).toEqual(['Service/a/b', 'Service.example.com/a/b']);
});
