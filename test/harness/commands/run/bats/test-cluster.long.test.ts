import { expect, test } from 'vitest';
import { planAndResults } from '../twin-suites.ts';
import { suite } from './suite.ts';

const SWALLOWED = 'kubectl port-forward pod/x 80 2>/dev/null || true';

test.each([
  [
    'a swallowed call that is not modelled, before a skip in the teardown',
    `${SWALLOWED}; _seatrial_own_teardown() { skip; }`,
    'not modelled',
  ],
  ['the same, with a stop whose failure is swallowed', `${SWALLOWED}; seatrial_stop || true`, 'not modelled'],
  [
    'a fault that never strikes',
    `seatrial_start --with 'faults: [{call: {verb: patch}, error: timeout}]'`,
    'never fired',
  ],
  [
    'too many calls',
    `seatrial_start --with 'maxCalls: 1'; for i in 1 2 3 4; do while [ -e $KUBECONFIG ]; do kubectl get ns || :; done & done; wait`,
    'stopped after 1 calls',
  ],
  ['a missing state', 'seatrial_start --state nowhere.yaml', 'nowhere.yaml: no such file'],
  ['a key that only a case has', `seatrial_start --with 'expect: {exit: 1}'`, 'expect is an unknown key'],
  ['a kill fault', `seatrial_start --with 'faults: [{call: {}, kill: before}]'`, 'needs a case'],
  ['broken YAML', `seatrial_start --with 'faults: ['`, '--with:1'],
  ['a start in a subshell', '(seatrial_start)', 'belongs in setup or in a test'],
])('a test fails on %s', async (_, body, message) => {
  const run = await suite(`@test "t" {\n${body}\n}`).seatrial(['run', '.']);
  expect([run.exitCode, ...planAndResults(run)]).toEqual([1, '1..1', 'not ok 1 t']);
  expect(run.stdout).toContain(message);
});
