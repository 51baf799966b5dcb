import { expect, test } from 'vitest';
import { project } from '../../../project.ts';
import { bash, LABEL_ALL, probing, STAMP, STAMPING } from './probing.ts';

test.each([
  ['if [ one -gt 0 ]; then :; fi', 'migrate: line 3: [: one: integer'],
  ['for each in $(lsit); do :; done', 'migrate: line 3: lsit: command not found'],
  ['for each in $(kubectl get hr -A -o json | jq ".items.name"); do :; done', 'jq: error'],
])('an error in the clean run is a finding, whichever probes run: %s', async (line, said) => {
  const { probe, seatrial, write } = probing(bash(line, LABEL_ALL, STAMPING));
  const { findings, exitCode } = await probe('--only', 'rerun', '--out', 'found');
  expect([exitCode, findings]).toMatchObject([1, [{ probe: 'clean', outcome: expect.stringContaining(said) }]]);
  expect((await seatrial(['run', 'found'])).exitCode).toBe(1);
  write('migrate', bash(LABEL_ALL, STAMPING));
  expect((await seatrial(['run', 'found'])).exitCode).toBe(0);
});

test('such a finding can be accepted', async () => {
  const { json, write } = probing(bash('if [ one -gt 0 ]; then :; fi', LABEL_ALL, STAMPING));
  const accept = [{ probe: 'clean', reason: 'it is harmless' }];
  write('m.case.yaml', { script: './migrate', stamp: STAMP, state: 'state.json', accept, cases: [{ name: 'one' }] });
  expect(await json(['--only', 'rerun', 'm.case.yaml'])).toMatchObject({ exitCode: 0, acceptances: [{ matched: 1 }] });
});

test.each([
  ['a value that the draft lacks', 'if [ "$(kubectl get cm a -o name | cut -d: -f1)" -gt 0 ]; then :; fi', 'rerun', 0],
  ['a program that this machine lacks', 'for each in $(no-such-program); do :; done', 'rerun', 3],
  [
    'a second object',
    `kubectl label "$(kubectl get secret -o name | awk 'length > n { n = length; s = $0 } END { print s }')" b=c`,
    'scale',
    0,
  ],
])('on a draft, %s gives only a warning', async (_, line, only, exitCode) => {
  const { seatrial } = project({ migrate: bash(line, 'kubectl label cm a --overwrite b=c') });
  const ran = await seatrial(['probe', '-F', 'json', '--only', only, '--', './migrate']);
  expect([ran.exitCode, JSON.parse(ran.stdout).findings]).toMatchObject([exitCode, [{ severity: 'warning' }]]);
});

test('a run with no write is inconclusive even if none was counted, and one that is hidden counts once it runs', async () => {
  const script = (guard) => bash('verb=label', 'kubectl get hr -A', `${guard} || kubectl $verb hr --all -A a=b`);
  expect(await probing(script('true')).probe('--only', 'rerun')).toMatchObject({
    exitCode: 3,
    inconclusive: [{ message: expect.stringContaining('0 of 0 writes') }],
  });
  expect(await probing(script('false')).probe('--only', 'rerun')).toMatchObject({
    exitCode: 0,
    reach: [{ writes: { ran: 1, total: 1 } }],
  });
});

test('--stdin answers a prompt, in each run and in the case of a finding', async () => {
  const { probe, seatrial } = probing(bash('read -r answer', '[ "$answer" = yes ]', `${LABEL_ALL} || true`, STAMPING));
  expect((await probe('--only', 'fault', '--stdin', 'no')).exitCode).toBe(2);
  const { findings } = await probe('--only', 'fault', '--stdin', 'yes', '--out', 'found');
  expect(findings).toMatchObject([{ probe: 'fault', evidence: { exit: 0 } }]);
  const exec = await seatrial(['exec', '--stdin', 'a\nb', '--', 'sh', '-c', 'read x; read y && echo "$y$x"']);
  expect(exec.stdout.trim()).toBe('ba');
});

test.each([
  ['kubectl delete cm a || true', 'fault', 'warning'],
  ['kubectl delete cm a; true', 'fault', 'error'],
  ['kubectl annotate cm a keep=yes || true', 'fault', 'error'],
  [`kubectl delete cm a || true; ${STAMPING}`, 'fault', 'error'],
  ['kubectl delete cm a', 'rerun', 'warning'],
  ['kubectl delete cm a && kubectl delete cm b', 'kill', 'error'],
  ['kubectl create cm a', 'rerun', 'error'],
])('with no state, %s gets from %s a first %s', async (line, only, severity) => {
  const { seatrial } = project({ migrate: `#!/bin/sh\n${line}\n` });
  const { stdout } = await seatrial(['probe', '-F', 'json', '--only', only, '--', './migrate']);
  expect(JSON.parse(stdout).findings[0].severity).toBe(severity);
});
