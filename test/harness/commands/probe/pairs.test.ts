import { expect, test } from 'vitest';
import { PAIRS } from './pairs.ts';
import { probing } from './probing.ts';

// pairs.long.test.ts takes every pair, and also checks the reproducing cases and the mended scripts.
const firstOfEachProbe = PAIRS.filter((pair) => pair === PAIRS.find(({ probe }) => probe === pair.probe));

test.each(firstOfEachProbe)('$probe finds a script that $bug', async ({ probe, script, faulty, items, says }) => {
  expect(await probing(script(faulty), items).probe('--only', probe)).toMatchObject({
    exitCode: 1,
    findings: [{ probe, severity: 'error', message: expect.stringMatching(says) }],
  });
});
