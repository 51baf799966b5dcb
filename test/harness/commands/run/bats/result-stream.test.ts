import { expect, test } from 'vitest';
import { readResults } from '../../../../../harness/commands/run/bats/result-stream.ts';

test('a flood of output keeps its start and its end, and says what is left out', async () => {
  const flood = Array.from({ length: 80_000 }, (_, i) => `# ${i + 1}`);
  const { value } = await readResults(['begin 1 t', 'not ok 1 t', ...flood], 'a.bats').next();
  expect(value.message).toMatch(/^1\n.*\n25000\n… 25,000 lines left out\n50001\n.*\n80000$/s);
});
