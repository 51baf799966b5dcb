import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyAndMigrate } from '../../../../fakes/cluster/ownership/migrate.ts';
import { address, clusterOf, object, SEEDED } from '../objects.ts';

const data = fc.dictionary(fc.constantFrom('a', 'b', 'c.d'), fc.constantFrom('1', '2'), {
  minKeys: 1,
  noNullPrototype: true,
});
const config = (values, annotations) => object('v1', 'ConfigMap', 'c', { metadata: { annotations }, data: values });

test('two appliers conflict just where they disagree, and the object holds what they last applied', () => {
  const turn = fc.record({ manager: fc.constantFrom('one', 'two'), values: data });
  const property = fc.property(fc.array(turn, { maxLength: 6 }), (turns) => {
    const cluster = clusterOf();
    const last = { one: {}, two: {} };
    for (const { manager, values } of turns) {
      const others = last[manager === 'one' ? 'two' : 'one'];
      const apply = () => cluster.patch(address(cluster, 'cm/c'), 'apply', config(values), { fieldManager: manager });
      if (Object.keys(values).some((key) => key in others && others[key] !== values[key])) {
        expect(apply).toThrow(/^Apply failed with \d conflict/);
        continue;
      }
      last[manager] = values;
      const { object: applied } = apply();
      expect(applied.data ?? {}).toEqual({ ...others, ...values });
      expect(apply().object).toBe(applied);
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});

test('the fields of a seed have an owner', () => {
  const cluster = clusterOf(config({ a: '1' }));
  const apply = (force) => cluster.patch(address(cluster, 'cm/c'), 'apply', config({ a: '2' }), { force });
  expect(() => apply(false)).toThrow('conflict with "seatrial" using v1: .data.a');
  expect(apply(true).object.data).toEqual({ a: '2' });
});

test('kubectl inherits what it applied client-side, and nothing else', () => {
  const cluster = clusterOf();
  const at = address(cluster, 'cm/c');
  const annotations = {
    'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(config({ a: '1', b: '1' })),
  };
  cluster.create(at.type, 'default', config({ a: '1', b: '1' }, annotations), { fieldManager: 'client-side' });
  cluster.patch(at, 'merge', { data: { manual: '1' } }, { fieldManager: 'patch' });
  expect(applyAndMigrate(cluster, at, config({ a: '2' }), {}).object.data).toEqual({ a: '2', manual: '1' });
});
