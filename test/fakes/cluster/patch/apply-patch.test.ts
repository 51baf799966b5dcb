import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ApiError } from '../../../../fakes/values/errors.ts';
import { applyPatch } from '../../../../fakes/cluster/patch/apply-patch.ts';
import { at, equal, isObject } from '../../../../fakes/values/json.ts';
import { clusterOf, deepFreeze, documents, SEEDED } from '../objects.ts';

const { types } = clusterOf();
const [releases, pods] = [types.resolve('hr'), types.resolve('pod')];
const pointer = (keys) => keys.map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
const leaves = (value, path = []) =>
  isObject(value) ? Object.entries(value).flatMap(([key, item]) => leaves(item, [...path, key])) : [[path, value]];

test('a merge patch sets its leaves, removes its nulls and leaves other keys alone', () => {
  const property = fc.property(documents(null), documents(null), (target, patch) => {
    const result = applyPatch(releases, target, 'merge', patch);
    for (const [path, value] of leaves(patch)) expect(at(result, ...path)).toEqual(value ?? undefined);
    for (const key of Object.keys(target))
      if (!Object.hasOwn(patch, key)) expect(at(result, key)).toBe(at(target, key));
  });
  fc.assert(property, SEEDED);
});

test('a strategic merge patch is a merge patch where no list merges', () => {
  const property = fc.property(documents(), documents(null), (target, patch) =>
    equal(applyPatch(pods, target, 'strategic', patch), applyPatch(pods, target, 'merge', patch)),
  );
  fc.assert(property, SEEDED);
});

test('a JSON patch that tests, moves away and moves back every leaf changes nothing', () => {
  const property = fc.property(documents(null), (target) => {
    const operations = leaves(target).flatMap(([keys, value]) => [
      { op: 'test', path: pointer(keys), value },
      { op: 'move', from: pointer(keys), path: '/aside' },
      { op: 'test', path: pointer(keys), value: null },
      { op: 'move', from: '/aside', path: pointer(keys) },
    ]);
    return equal(applyPatch(releases, target, 'json', operations), target);
  });
  fc.assert(property, SEEDED);
});

test('any JSON patch applies or is refused as the server refuses it', () => {
  const path = fc.array(fc.constantFrom('a', 'b', '0', '-', '-1', '9', '__proto__'), { maxLength: 3 }).map(pointer);
  const op = fc.constantFrom('add', 'remove', 'replace', 'move', 'copy', 'test', 'constructor');
  const operation = fc.record({ op, path, from: path, value: documents(null) }, { requiredKeys: ['op'] });
  const property = fc.property(documents(null), fc.array(operation, { maxLength: 2 }), (target, patch) => {
    try {
      return Object.getPrototypeOf(applyPatch(releases, target, 'json', patch)) === Object.prototype;
    } catch (error) {
      return error instanceof ApiError;
    }
  });
  fc.assert(property, SEEDED);
});

const pod = deepFreeze({
  metadata: { finalizers: ['a', 'b'] },
  spec: { containers: [{ name: 'a', args: ['x'] }, { name: 'b' }] },
});

test.for([
  ['merges an item by its key', [{ name: 'a', args: ['y'] }], [{ name: 'a', args: ['y'] }, { name: 'b' }]],
  ['puts a new item first', [{ name: 'c' }], [{ name: 'c' }, ...pod.spec.containers]],
  ['deletes an item', [{ name: 'a', $patch: 'delete' }], [{ name: 'b' }]],
  ['replaces the list', [{ name: 'c' }, { $patch: 'replace' }], [{ name: 'c' }]],
  ['keeps the items when it names none', [], pod.spec.containers],
])('a strategic merge patch %s', ([, containers, expected]) => {
  expect(applyPatch(pods, pod, 'strategic', { spec: { containers } }).spec.containers).toEqual(expected);
});

test.for([
  [{ finalizers: ['c'] }, ['c', 'a', 'b']],
  [{ '$deleteFromPrimitiveList/finalizers': ['a'] }, ['b']],
  [{ '$setElementOrder/finalizers': ['b', 'c', 'a'], finalizers: ['c'] }, ['b', 'c', 'a']],
])('a strategic merge patch of %j', ([metadata, expected]) => {
  expect(applyPatch(pods, pod, 'strategic', { metadata }).metadata.finalizers).toEqual(expected);
});
