import { expect, test } from 'vitest';
import { project } from '../../../project.ts';

// An array of these 7 million lines would not fit in the heap.
const FLOOD = '#!/bin/sh\nseq 7000000 >&2\n';
const env = { NODE_OPTIONS: '--max-old-space-size=200' };
const files = {
  'm/1': `${FLOOD}exit 1\n`,
  'state.json': { items: [{ release: 'a/db' }] },
  'a.case.yaml': { cases: [{ name: 'a', script: 'm/1', expect: { exit: 'nonzero', stderr: { includes: ['x'] } } }] },
};

test.each([
  [['run', 'a.case.yaml'], 1],
  [['probe', '--state', 'state.json', '--', 'm/1'], 2],
  [['rehearse', 'm', '--from', '1', '--state', 'state.json'], 1],
])('%j reports a flood of output within a small heap', async (args, exitCode) => {
  const run = await project(files).seatrial(args, { env });
  expect([run.exitCode, run.stdout + run.stderr]).toEqual([exitCode, expect.stringContaining('7000000')]);
});
