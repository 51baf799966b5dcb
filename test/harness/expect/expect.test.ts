import { expect, test } from 'vitest';
import { failing, verdicts } from '../../verdicts.ts';

const SCRIPT = `
echo out; echo 'WARNING: t/a-2 is odd' >&2; echo 'WARN t/b'
kubectl -n t patch helmrelease a --type merge -p '{"spec":{"suspend":true}}'
kubectl label hr -n t -l app=db seen=yes
kubectl delete hr b -n t --dry-run=server
kubectl annotate cm stamp -n t 'attention=t/a=7.4.3->7.4.10, t/b=odd'
kubectl patch cm stamp -n t -p '{"data":{"version":"4"}}'
echo done > "$SEATRIAL_FILES/marker"`;
const field = (path, value) => ({ objects: { 'hr/t/a': { [path]: value } } });

// Each row is an expectation that holds, and its nearest neighbour that must not.
const ROWS = [
  [{ exit: 0 }, { exit: 'nonzero' }],
  [{ stdout: 'out' }, { stdout: 'is odd' }],
  [{ output: ['out', 'is odd'] }, { stderr: 'none' }],
  [{ stdout: { matches: '^out$' } }, { stdout: { excludes: 'out' } }],
  [{ stderr: { exactly: 'WARNING: t/a-2 is odd\n' } }, { stderr: { exactly: 'WARNING' } }],
  [{ warnings: ['t/a-2', 't/b'] }, { warnings: ['t/a'] }],
  [{ warnings: { exactly: ['t/b', 'odd'] } }, { warnings: { exactly: ['t/b'] } }],
  [{ warnings: { excludes: ['t/a'] } }, { warnings: 'none' }],
  [{ stamp: 4 }, { stamp: '3' }],
  [{ attention: ['t/a=7.4.3->7.4.10'] }, { attention: ['t/a=7.4.3->7.4.1'] }],
  [{ attention: { exactly: ['t/b', 't/a'] } }, { attention: { exactly: ['t/a'] } }],
  [field('$.spec.values.float', 7.1), field('$.spec.values.float', '7.1')],
  [field('$.spec.values.text', '7.1'), field('$.spec.values.text', 7.1)],
  [field('$.spec.values.nothing', null), field('$.spec.values.nothing', { absent: true })],
  [field('$.spec.values.other', { absent: true }), field('$.spec.values.other', null)],
  [field('$.spec.values.list[*]', [1, 2]), field('$.spec.values.list', [2, 1])],
  [field('$.spec.values', { includes: { text: '7.1' } }), field('$.spec.values', { text: '7.1' })],
  [field('$.spec.values.constructor', { absent: true }), field('$.spec.values.text', { matches: '^8' })],
  [{ objects: { 'hr/t/b': 'present' } }, { objects: { 'hr/t/b': 'absent' } }],
  [{ objects: { 'hr/t/*': { '$.spec.interval': '5m' } } }, { objects: { 'hr/t/*': { '$.spec.suspend': true } } }],
  [{ untouched: ['hr/t/b'] }, { untouched: ['hr/t/a'] }],
  [{ changed: { exactly: ['hr/t/a', 'cm/t/stamp'] } }, { changed: 'none' }],
  [{ calls: [{ verb: 'patch', object: 'hr/t/a', times: 1 }] }, { calls: [{ verb: 'patch', times: 1 }] }],
  [
    { calls: [{ verb: 'label', object: 'HelmRelease/t/a' }] },
    { calls: [{ verb: 'label', object: 'hr/t/a', times: 0 }] },
  ],
  [{ calls: [{ verb: 'delete', dryRun: true }] }, { calls: [{ verb: 'delete' }] }],
  [{ calls: [{ selector: 'app==db' }] }, { calls: { excludes: [{ effect: 'write' }] } }],
  [{ calls: [{ payload: { spec: { suspend: true } } }] }, { calls: [{ payload: { spec: { suspend: 'true' } } }] }],
  [
    { calls: { inOrder: [{ verb: 'patch' }, { verb: 'label' }] } },
    { calls: { inOrder: [{ verb: 'annotate' }, { verb: 'label' }] } },
  ],
  [{ calls: [{ object: 'hr', before: { object: 'cm' } }] }, { calls: [{ verb: 'patch', before: { verb: 'label' } }] }],
  [{ calls: { exactly: [{}, {}, { dryRun: true }, {}, { verb: 'patch' }] } }, { calls: 'none' }],
  [{ files: { marker: { exactly: 'done\n' }, other: 'absent' } }, { files: { marker: 'absent' } }],
];

test('every expectation holds where it should, and fails on its nearest neighbour', async () => {
  const cases = ROWS.flat().map((expectation) => ({ run: SCRIPT, expect: expectation }));
  const { statuses } = await verdicts(cases, { files: {} });
  const outcomes = cases.map((testCase, i) => `${statuses[i]} ${JSON.stringify(testCase.expect)}`);
  expect(outcomes).toEqual(cases.map((testCase, i) => `${i % 2 ? 'not ok' : 'ok'} ${JSON.stringify(testCase.expect)}`));
});

test.each([
  [{ exti: 0 }, 'expect.exti is an unknown key'],
  [{}, 'is empty, which cannot fail'],
  [{ warnings: [] }, 'expect.warnings is an empty list'],
  [{ calls: [] }, 'expect.calls is an empty list'],
  [{ objects: { 'hr/t/a': {} } }, 'is empty, which cannot fail'],
  [{ stdout: '' }, 'is empty'],
  [{ stdout: { matches: '.*' } }, 'matches any text'],
  [{ calls: [{ verb: 'get', times: { min: 0 } }] }, 'allows any count'],
  [{ calls: [{ verb: 'patch', object: 'hr/t/ghost', times: 0 }] }, 'hr/t/ghost never existed'],
  [{ calls: [{ verb: 'pacth', times: 0 }] }, '"pacth" is not the main name of a verb'],
  [{ calls: [{ command: 'curl', times: 0 }] }, 'curl has no stub'],
  [{ calls: [{ object: 'hrr', times: 0 }] }, 'no type "hrr"'],
  [{ objects: { 'hr/t/ghost': 'absent' } }, 'hr/t/ghost never existed'],
  [{ objects: { 'hr/a': 'present' } }, 'write hr/NAMESPACE/NAME'],
  [{ untouched: ['hr/t/ghost'] }, 'hr/t/ghost never existed'],
  [{ warnings: { excludes: ['t/ghost'] } }, 't/ghost never existed'],
  [field('$.metadata.labels.a\\.b', { absent: true }), 'is no JSONPath'],
  [{ stamp: 4.1 }, 'put it in quotes'],
])('%j is refused, not passed', async (expectation, message) => {
  expect(await failing({ run: 'true', expect: expectation })).toContain(message);
});

test('deleting the last object of an implied type changes that object alone', async () => {
  const state = [{ apiVersion: 'toys.example/v1', kind: 'Kite', metadata: { name: 'red' } }];
  const { statuses } = await verdicts([
    { run: 'kubectl delete kite red', state, expect: { changed: { exactly: ['kite/red'] } } },
  ]);
  expect(statuses).toEqual(['ok']);
});

test('a warning pattern replaces the default', async () => {
  const run = 'echo "caution: t/a"; echo "WARN: t/b"';
  const { statuses } = await verdicts([{ run, expect: { warnings: { exactly: ['t/a'] } } }], {
    warningPattern: '^caution',
  });
  expect(statuses).toEqual(['ok']);
});

test('a failure shows where, what, the nearest calls, the diff, stderr and how to run it alone', async () => {
  const run = `echo oops >&2; kubectl patch hr a -n t --type merge -p '{"spec":{"suspend":true}}'`;
  const output = await failing({ run, expect: { calls: [{ verb: 'patch', object: 'hr/t/b' }] } });
  expect(output.replace(/^# ?/gm, '')).toContain(`x.case.yaml:1: calls like {"verb":"patch","object":"hr/t/b"}
  expected: at least 1
  actual:   0
  nearest calls:
    1. kubectl patch hr a -n t --type merge -p '{"spec":{"suspend":true}}'
state:
  ~ HelmRelease/t/a
      + spec.suspend true
stderr:
  oops
run it alone: seatrial run x.case.yaml -f '^case 0$'`);
});
