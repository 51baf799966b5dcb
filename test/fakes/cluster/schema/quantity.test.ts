import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalQuantity, parseQuantity } from '../../../../fakes/cluster/schema/quantity.ts';
import { SEEDED } from '../objects.ts';

test.for([
  ['0.5', '500m'],
  ['1000m', '1'],
  ['1024Mi', '1Gi'],
  ['1.5Gi', '1536Mi'],
  ['0.5Ki', '512'],
  ['1000M', '1G'],
  ['12e6', '12e6'],
  ['0Gi', '0'],
  ['1GB', undefined],
  ['', undefined],
])('the quantity %j is stored as %j', ([given, stored]) => {
  expect(canonicalQuantity(given)).toBe(stored);
});

test('the stored form of a quantity is the same amount, and is stored as it is', () => {
  const property = fc.property(fc.stringMatching(/^-?\d{1,5}(\.\d{1,3})?(m|k|G|Ki|Gi|e3|)$/), (text) => {
    const stored = canonicalQuantity(text);
    expect([parseQuantity(stored), canonicalQuantity(stored)]).toEqual([parseQuantity(text), stored]);
  });
  fc.assert(property, SEEDED);
});
