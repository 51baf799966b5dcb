import { expect, test } from 'vitest';
import { project } from '../../project.ts';

const state = [{ release: 'a/db' }, { release: 'b/db' }, { release: 'b/cache' }];
const ROWS = [
  ['passed', 'exit 3', { expect: { exit: 'any', changed: 'none' } }],
  ['passed', 'echo ok', { expect: { exit: 'any', anyOf: [{ exit: 'nonzero' }, { stdout: 'ok' }] } }],
  ['failed', 'echo no', { expect: { exit: 'any', anyOf: [{ exit: 'nonzero' }, { stdout: 'ok' }] } }],
  ['failed', 'echo ok', { expect: { anyOf: [{ untouched: ['hr/a/misspelt'] }, { stdout: 'ok' }] } }],
  ['passed', 'echo db in a, and cache >&2', { expect: { named: ['hr/a/db', 'hr/b/cache'] } }],
  ['passed', 'kubectl create cm notes -n a --from-literal odd=b/db', { expect: { named: ['hr/b/db'] } }],
  ['failed', 'echo db', { expect: { named: ['hr/a/db'] } }],
  ['failed', 'echo a/db b/cache', { expect: { named: ['hr/b/db'] } }],
  ['failed', 'echo a/gone', { expect: { named: ['hr/a/gone'] } }],
  ['passed', 'kubectl delete hr db -n a', { expect: { count: { hr: 2, 'hr/a/*': 0 } } }],
  ['failed', 'true', { expect: { count: { hr: 2 } } }],
  ['failed', 'true', { expect: { count: { 'hr/c/*': 0 } } }],
  ['passed', 'true', { faults: [{ call: { verb: 'get' }, error: 'timeout', optional: true }] }],
  ['failed', 'kubectl get hr', { faults: [{ call: { verb: 'get' }, error: 'timeout', optional: true }] }],
];

test('a case can allow several outcomes, and ask what is named or how many are left', async () => {
  const cases = ROWS.map(([, inline, keys], i) => ({ name: `${i}: ${inline}`, script: { inline }, ...keys }));
  const { stdout } = await project({ 'cases/a.case.yaml': { state, cases } }).seatrial(['run', '-F', 'json']);
  expect(JSON.parse(stdout).cases).toMatchObject(ROWS.map(([status], i) => ({ name: cases[i].name, status })));
});

test.each([{ exit: 'any' }, { anyOf: [{ exit: 0 }, { exit: 'nonzero' }] }, { anyOf: [{}, { exit: 0 }] }])(
  '%j is refused',
  async (expected) => {
    const cases = [{ name: 'a', script: { inline: 'true' }, expect: expected }];
    const { stderr, exitCode } = await project({ 'cases/a.case.yaml': { cases } }).seatrial(['run']);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('cannot fail')]);
  },
);
