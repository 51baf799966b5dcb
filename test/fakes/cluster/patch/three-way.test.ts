import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPatch } from '../../../../fakes/cluster/patch/apply-patch.ts';
import { threeWayPatch } from '../../../../fakes/cluster/patch/three-way.ts';
import { equal } from '../../../../fakes/values/json.ts';
import { clusterOf, deepFreeze, documents, SEEDED } from '../objects.ts';

const { types } = clusterOf();
const [releases, pods] = [types.resolve('hr'), types.resolve('pod')];

function apply(type, original, modified, current) {
  const { patchType, body } = threeWayPatch(type, original, modified, current);
  return applyPatch(type, current, patchType, body);
}

const named = (fields) =>
  fc.uniqueArray(fc.record({ name: fc.constantFrom(...'abcd'), ...fields }, { requiredKeys: ['name'] }), {
    selector: ({ name }) => name,
    minLength: 1,
  });
const word = fc.constantFrom('x', 'y');
const pod = fc
  .record({
    metadata: fc.record({ finalizers: fc.subarray([...'abc']) }),
    spec: fc.record({ containers: named({ image: word, args: fc.array(word), env: named({ value: word }) }) }),
  })
  .map(deepFreeze);

test('an object that nobody else changed becomes what is applied, in its order', () => {
  fc.assert(
    fc.property(pod, pod, (was, next) => equal(apply(pods, was, next, was), next)),
    SEEDED,
  );
  fc.assert(
    fc.property(documents(), documents(), (was, next) => equal(apply(releases, was, next, was), next)),
    SEEDED,
  );
});

test('applying the same again is an empty patch', () => {
  const property = fc.property(pod, documents(), (builtIn, custom) => {
    expect(threeWayPatch(pods, builtIn, builtIn, builtIn).body).toEqual({});
    expect(threeWayPatch(releases, custom, custom, { ...custom, status: {} }).body).toEqual({});
  });
  fc.assert(property, SEEDED);
});

test('what somebody else added stays', () => {
  const sidecar = { name: 'injected', image: 'z' };
  const property = fc.property(pod, pod, (was, next) => {
    const live = { ...was, spec: { nodeName: 'n', containers: [...was.spec.containers, sidecar] } };
    const { spec } = apply(pods, was, next, live);
    expect(spec.nodeName).toBe('n');
    expect(spec.containers).toContain(sidecar);
    expect(spec.containers.filter((one) => one !== sidecar)).toEqual(next.spec.containers);
  });
  fc.assert(property, SEEDED);
});

test('a union keeps only the member that is applied', () => {
  const volumes = (volume) => ({ spec: { volumes: [{ name: 'v', ...volume }] } });
  expect(apply(pods, undefined, volumes({ secret: {} }), volumes({ emptyDir: {} }))).toEqual(volumes({ secret: {} }));
});
