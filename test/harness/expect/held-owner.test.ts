import { expect, test } from 'vitest';
import { run } from '../../../harness/index.ts';
import '../../../harness/vitest.ts';
import { object, outcome } from '../../outcome.ts';

const owner = object('db.example.com/v1', 'Cluster', 'shop/db', {}, { finalizers: ['example.com/cleanup'] });
const ownerReferences = [{ apiVersion: owner.apiVersion, kind: 'Cluster', name: 'db' }];
const claim = object('v1', 'PersistentVolumeClaim', 'shop/data', {}, { ownerReferences });
const surroundings = { state: [owner, claim, object('v1', 'ConfigMap', 'shop/other')], controllers: 'all' };
const DELETE = 'kubectl delete cluster db -n shop --wait=false';
const DOUBT = /data is owned by Cluster\/shop\/db, which was deleted and is still terminating/;
const PRESENT = { objects: { 'pvc/shop/data': 'present' } };

const CHECKS = [
  PRESENT,
  { objects: { 'pvc/shop/data': { '$.metadata.name': 'data' } } },
  { count: { 'pvc/shop/*': 1 } },
  { untouched: ['pvc/shop/data'] },
  { changed: { excludes: ['pvc/shop/data'] } },
];

test.each(CHECKS)('%j is an error while only a finalizer on its owner keeps the object', async (check) => {
  expect(await outcome(DELETE, { ...surroundings, expect: check })).toMatch(DOUBT);
});

test.each(CHECKS)('%j passes beside a check that the owner is terminating', async (check) => {
  const objects = { ...check.objects, 'cluster/shop/db': 'terminating' };
  expect(await outcome(DELETE, { ...surroundings, expect: { ...check, objects } })).toBe('passed');
});

test.each([
  [`${DELETE} --cascade=orphan`, {}, PRESENT, /^passed$/],
  [DELETE, {}, { objects: { 'cm/shop/other': 'present' } }, /^passed$/],
  ['kubectl delete ns shop --wait=false', { stalled: ['ns/shop'] }, PRESENT, /data is in Namespace\/shop, .* still/],
])('only what a held deletion would take is in doubt: %s, %j, %j', async (script, keys, check, result) => {
  expect(await outcome(script, { ...surroundings, ...keys, expect: check })).toMatch(result);
});

test('the doubt lasts into a later attempt', async () => {
  const attempts = [{ expect: { exit: 0 } }, { script: { inline: 'true' }, expect: PRESENT }];
  expect(await outcome(DELETE, { ...surroundings, attempts })).toMatch(DOUBT);
});

test('`.not` of `absent` does not pass either', async () => {
  const result = await run({ script: { inline: DELETE }, ...surroundings });
  expect(() => expect(result).not.toMeet({ objects: { 'pvc/shop/data': 'absent' } })).toThrow(DOUBT);
});
