import { describe, expect, test } from 'vitest';
import { failing, passing } from '../../../verdicts.ts';

const LABEL = 'kubectl label hr a -n t x=1';
const labelled = { objects: { 'hr/t/a': { '$.metadata.labels.x': '1' } } };
const untouched = { untouched: 'all' };

describe('faults', () => {
  test.each([
    [{ error: 'unavailable' }, { exit: 1, stderr: '(ServiceUnavailable)', ...untouched }],
    [{ error: 'timeout' }, { exit: 1, stderr: '(Timeout)', ...untouched }],
    [{ error: 'forbidden' }, { exit: 1, stderr: 'cannot patch resource "helmreleases"', ...untouched }],
    [{ error: 'conflict' }, { exit: 1, stderr: 'the object has been modified', ...untouched }],
    [{ error: 'not-found' }, { exit: 1, stderr: '"a" not found', ...untouched }],
    [
      { message: 'webhook down', exit: 7 },
      { exit: 7, stderr: { exactly: 'webhook down\n' }, ...untouched },
    ],
    [{ error: 'reply-lost' }, { exit: 1, stdout: { exactly: 'trapped\n' }, ...labelled }],
    [{ warning: 'Warning: old' }, { stderr: { exactly: 'Warning: old\n' }, ...labelled }],
    [{ kill: 'before' }, { exit: 137, stdout: 'none', ...untouched }],
    [{ kill: 'after' }, { exit: 137, stdout: 'none', ...labelled }],
  ])('%j', async (fault, expectation) => {
    const faults = [{ call: { verb: 'label', object: 'helmreleases/t/a' }, ...fault }];
    expect(await passing({ run: `trap 'echo trapped' EXIT; ${LABEL}`, faults, expect: expectation })).toBe('passed');
  });

  test.each([
    [{}, '100'],
    [{ nth: 2 }, '010'],
    [{ always: true }, '111'],
    [{ nth: 2, always: true }, '011'],
  ])('%j fails calls %s', async (when, exits) => {
    const run = 'for i in 1 2 3; do kubectl get hr -A >/dev/null; printf $?; done';
    const faults = [{ call: { verb: 'get' }, error: 'timeout', ...when }];
    expect(await passing({ run, faults, expect: { stdout: { exactly: exits } } })).toBe('passed');
  });

  test('one that never fired fails the case', async () => {
    const faults = [{ call: { verb: 'label' }, nth: 2, error: 'timeout' }];
    expect(await failing({ run: LABEL, faults })).toContain('never fired: 1 of the calls matched it');
  });
});

describe('stubs', () => {
  test('reply in sequence, repeat the last, and are logged', async () => {
    const stubs = [
      { call: { command: 'curl', args: '*/health' }, replies: [{ exit: 7 }, { stdout: 'up' }] },
      { call: { command: 'flux' }, stdin: true, reply: { run: 'echo "ran $1"' } },
      { call: { verb: 'exec', object: 'pod/t/p' }, reply: { stdout: 'inside' } },
    ];
    const run = `for i in 1 2 3; do curl -s http://x/health; echo " $?"; done
      echo body | flux reconcile; kubectl -n t exec p -- ls`;
    const calls = [
      { command: 'curl', times: 3 },
      { command: 'flux', verb: 'reconcile', payload: 'body' },
    ];
    const stdout = { exactly: ' 7\nup 0\nup 0\nran reconcile\ninside' };
    expect(await passing({ run, stubs, expect: { calls, stdout } })).toBe('passed');
  });

  test('a call that no stub matches is not modelled', async () => {
    const stubs = [{ call: { command: 'curl', args: '-s' } }];
    expect(await failing({ run: 'curl -v || true', stubs })).toContain('no stub matches, in: curl -v');
  });
});

describe('reactions', () => {
  const ready = { status: { conditions: [{ type: 'Ready', status: 'True' }] } };

  test('one that is delayed ends a wait at that time', async () => {
    const run = `${LABEL}; kubectl wait hr a -n t --for condition=Ready --timeout 10s && exit 1
      kubectl wait hr a -n t --for condition=Ready --timeout 5m; date +%T`;
    const reactions = [{ after: { verb: 'label' }, delay: 90, patch: ready }];
    const keys = { run, reactions, clock: '2030-01-01T00:00:00Z', expect: { stdout: '00:01:30' } };
    expect(await passing(keys)).toBe('passed');
  });

  test('one lets go of a finalizer that delete waits for', async () => {
    const keys = { run: 'kubectl delete hr b -n t || true', expect: { objects: { 'hr/t/b': 'absent' } } };
    expect(await passing({ ...keys, reactions: [{ after: { verb: 'delete' }, delete: true }] })).toBe('passed');
    expect(await failing(keys)).toContain('add a reaction');
  });

  test('one before a call is seen by that call', async () => {
    const create = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 't', name: 'late' } };
    const reactions = [{ before: { verb: 'get' }, create }];
    expect(await passing({ run: 'kubectl get cm late -n t', reactions })).toBe('passed');
  });

  test.each([
    [{ after: { verb: 'get' }, delete: true }, 'never fired'],
    [{ after: { verb: 'label' }, object: 'hr/t/ghost', patch: ready }, '"ghost" not found'],
  ])('%j fails the case', async (reaction, message) => {
    expect(await failing({ run: LABEL, reactions: [reaction] })).toContain(message);
  });
});

test('sleep moves the clock that date follows, from attempt to attempt', async () => {
  const attempts = [
    { script: { inline: 'sleep 1h 30; date +%T' }, expect: { stdout: '01:00:30' } },
    {
      script: { inline: 'sleep 0.5; date -u "+%F %R"; date -ud "2 days ago" +%F; date -d @0 +%Y' },
      expect: { stdout: { exactly: '2030-01-01 01:00\n2029-12-30\n1970\n' } },
    },
  ];
  expect(await passing({ clock: '2030-01-01T00:00:00Z', attempts })).toBe('passed');
});

test('a call that is not modelled fails the case however it is hidden', async () => {
  const output = await failing({ run: 'kubectl top nodes 2>/dev/null || true' });
  expect(output).toMatch(/not modelled: .*, in: kubectl top nodes/);
});

test('each attempt has a new workspace, and only the volume outlives it', async () => {
  const run = 'ls -A ~ "$TMPDIR" . | grep left; touch ~/left "$TMPDIR/left" left; echo more >> "$LOG"';
  const attempts = [{}, { expect: { stdout: 'none', files: { 'a/log': { exactly: 'first\nmore\nmore\n' } } } }];
  const keys = { run, attempts, files: { 'a/log': 'first\n' }, env: { LOG: '${SEATRIAL_FILES}/a/log' } };
  expect(await passing(keys)).toBe('passed');
});
