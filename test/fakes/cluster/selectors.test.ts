import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ApiError } from '../../../fakes/values/errors.ts';
import { labelMatcher } from '../../../fakes/cluster/selectors.ts';
import { clusterOf, object, SEEDED } from './objects.ts';

const key = fc.constantFrom('app', 'example.com/tier', 'in', 'constructor');
const value = fc.constantFrom('a', 'notin', '7', '10', '');
const space = fc.constantFrom('', ' ', '\t ');
const labels = fc.array(fc.tuple(key, value)).map((pairs) => new Map(pairs));

/** A requirement as it is typed, and what it means. */
const requirement = fc
  .tuple(key, value, value, space)
  .chain(([k, v, w, _]) =>
    fc.constantFrom(
      [k, (set) => set.has(k)],
      [`!${_}${k}`, (set) => !set.has(k)],
      [`${k}${_}=${_}${v}`, (set) => set.get(k) === v],
      [`${k}${_}==${v}`, (set) => set.get(k) === v],
      [`${k}${_}!=${v}`, (set) => set.get(k) !== v],
      [`${k} in${_}(${v},${_}${w})`, (set) => [v, w].includes(set.get(k))],
      [`${k} notin (${v}${_},${w})`, (set) => ![v, w].includes(set.get(k))],
      [`${k}${_}>8`, (set) => set.get(k) === '10'],
      [`${k}<${_}8`, (set) => set.get(k) === '7'],
    ),
  );

test('a label selector matches when each of its requirements holds', () => {
  const property = fc.property(fc.array(requirement, { maxLength: 3 }), labels, space, (requirements, set, _) => {
    const matches = labelMatcher(requirements.map(([text]) => text).join(`${_},${_}`));
    expect(matches(Object.fromEntries(set))).toBe(requirements.every(([, holds]) => holds(set)));
  });
  fc.assert(property, SEEDED);
});

test('any text is a selector or a bad request', () => {
  const cluster = clusterOf(object('v1', 'Pod', 'p'));
  const token = fc.constantFrom(...'=!(),<> \\a7/', 'in', 'é', 'metadata.name');
  const property = fc.property(fc.array(token), fc.constantFrom('labelSelector', 'fieldSelector'), (tokens, option) => {
    try {
      cluster.list(cluster.types.resolve('pods'), { [option]: tokens.join('') });
      return true;
    } catch (error) {
      return error instanceof ApiError && error.reason === 'BadRequest';
    }
  });
  fc.assert(property, SEEDED);
});

test('a field selector reads its escapes back', () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(...'a,=\\!'), minLength: 1 }), (type) => {
    const cluster = clusterOf(object('v1', 'Secret', 'it', { type }), object('v1', 'Secret', 'other'));
    const found = cluster.list(cluster.types.resolve('secrets'), {
      fieldSelector: `type=${type.replace(/[,=\\]/g, '\\$&')}`,
    });
    expect(found.map(({ metadata }) => metadata.name)).toEqual(['it']);
  });
  fc.assert(property, { ...SEEDED, numRuns: 60 });
});
