import { expect, test } from 'vitest';
import { bash, probing, release, STAMP, STAMPING } from './probing.ts';
import { careless, secret } from './careless.ts';

test('the report says what was done, what went wrong and what differs', async () => {
  const project = probing(bash('kubectl delete secret old -n system || true', STAMPING), [release('a/web'), secret]);
  const flags = ['--state', 'state.json', '--only', 'fault,rerun', '--out', 'found'];
  const { stdout, exitCode } = await project.seatrial(['probe', ...flags, '--', './migrate']);
  expect(stdout.replace(/fault-\w+/, 'ID')).toBe(`error: fault: ./migrate
  The script exits 0 and stamps with a state unlike that of a clean run
    when \`kubectl delete secret old -n system\` fails with a transient error or fails with an error that says "not found"
  difference from the clean run, for the first of these:
    + Secret/system/old
  reproduce it: seatrial run found/ID.case.yaml

note: configmap/system/version is taken to be the stamp, since the last write sets its version
reach: ./migrate: 3 of 3 lines and 1 of 1 write ran
1 error, 0 warnings and 0 inconclusive in 7 experiments (rerun 1, fault 6)
`);
  expect(exitCode).toBe(1);
  expect(project.read(/found\/\S+/.exec(stdout)[0])).not.toContain('HelmRelease');
});

test('a budget is shared among the probes, and says what it left untried', async () => {
  const report = await probing(bash('kubectl get hr -A', STAMPING)).probe(
    '--only',
    'shapes,rerun,noise',
    '--budget',
    '4',
  );
  expect(report).toMatchObject({ exitCode: 3, findings: [], tried: { rerun: 1, shapes: 2, noise: 1 } });
  expect(report.inconclusive.filter(({ probe }) => probe)).toMatchObject([
    { probe: 'shapes', message: expect.stringMatching(/^--budget 4 left 4 untried: when spec.values of .* is false/) },
    { probe: 'noise', message: expect.stringMatching(/left 1 untried: when `kubectl patch/) },
  ]);
});

test('a case file is probed, and may accept a finding', async () => {
  const accept = [{ probe: 'fault', call: { verb: 'delete' }, reason: 'it is only tidying up' }];
  const project = careless();
  project.write('cases/m.case.yaml', {
    script: '../migrate',
    stamp: STAMP,
    state: '../state.json',
    accept,
    cases: [{ name: 'one' }],
  });
  expect(await project.json(['--only', 'fault'])).toMatchObject({
    exitCode: 1,
    findings: [{ message: expect.stringContaining('kubectl get hr') }],
    acceptances: [{ matched: 2 }],
  });
});

test.each([
  [['--only', 'shape', '--', './migrate'], 'The probes are rerun, fault'],
  [['--state', 'state.json', './migrate'], 'put `--` before it'],
  [['cases', '--', './migrate'], 'not both'],
  [['--state', 'state.json', '--'], 'the command is missing'],
  [['--state', 'state.json', '--', 'false'], 'needs a state on which the script works, but it exits 1'],
  [['--', './missing'], 'missing: no such file'],
  [[], 'cases: no such file or folder (`seatrial init` writes a first case)'],
])('probe %j is bad usage', async (args, message) => {
  expect(await careless().json(args)).toEqual({ exitCode: 2, stderr: expect.stringContaining(message) });
});
