import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bisect } from '../../../../../harness/commands/rehearse/culprits/bisect.ts';

const items = Array.from({ length: 200 }, (_, i) => i);

test('finds exactly the items that fail alone, in runs that grow with their number', async () => {
  const property = fc.asyncProperty(fc.subarray(items, { minLength: 1 }), async (bad) => {
    let runs = 0;
    const { culprits } = await bisect(items, async (part) => (runs++, part.some((item) => bad.includes(item))), 2);
    expect(culprits.flat().sort((a, b) => a - b)).toEqual(bad);
    expect(runs).toBeLessThanOrEqual(16 * bad.length + 1);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('finds items that fail only together, beside one that fails alone', async () => {
  const property = fc.asyncProperty(
    fc.shuffledSubarray(items, { minLength: 4, maxLength: 4 }),
    async ([alone, ...joint]) => {
      const fails = async (part) => part.includes(alone) || joint.every((item) => part.includes(item));
      const { culprits, restPasses } = await bisect(items, fails, 2);
      expect(culprits.map((set) => set.join()).sort()).toEqual(
        [String(alone), joint.sort((a, b) => a - b).join()].sort(),
      );
      expect(restPasses).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('gives up narrowing a limit on the whole', async () => {
  let runs = 0;
  const { culprits } = await bisect(items, async (part) => (runs++, part.length > 150), 2);
  expect([culprits.length, runs < 120]).toEqual([1, true]);
});
