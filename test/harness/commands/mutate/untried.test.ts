import { expect, test } from 'vitest';
import { exitCodeOf } from '../../../../harness/commands/mutate/result.ts';
import { project } from '../../../project.ts';

test('a run in which no mutant counts is inconclusive, but a shard may have none', () => {
  const result = { mutants: [{ status: 'invalid' }], failing: [], unused: [] };
  expect([exitCodeOf(result), exitCodeOf({ ...result, shard: { index: 1, count: 2 } })]).toEqual([3, 0]);
});

test('a --script that no case runs is refused, though another has mutants', async () => {
  const script = '#!/bin/sh\n[ a ]\n';
  const { seatrial } = project({
    a: script,
    b: script,
    'cases/a.case.yaml': { cases: [{ name: 'a', script: '../a' }] },
  });
  const { exitCode, stderr } = await seatrial(['mutate', '--script', 'a', '--script', 'b']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('--script b: no case runs')]);
});
