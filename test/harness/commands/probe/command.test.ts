import { describe, expect, test } from 'vitest';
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
  expect(report.inconclusive).toMatchObject([
    { probe: 'shapes', message: expect.stringMatching(/^--budget 4 left 4 untried: when spec.values of .* is false/) },
    { probe: 'noise', message: expect.stringMatching(/left 1 untried: when `kubectl patch/) },
  ]);
});

describe('case files', () => {
  const DELETE = { probe: 'fault', call: { verb: 'delete' }, reason: 'it is only tidying up' };
  const LIST = { probe: 'fault', call: { verb: 'get', object: 'hr' }, reason: 'we take the risk' };
  function withCases(keys, cases = [{ name: 'one' }]) {
    const project = careless();
    project.write(
      'cases/m.case.yaml',
      JSON.stringify({ script: '../migrate', stamp: STAMP, state: '../state.json', ...keys, cases }, null, 1),
    );
    return project;
  }

  test('are probed without their faults, and alike ones once', async () => {
    const faults = [{ call: { verb: 'label' }, error: 'forbidden' }];
    const one = await withCases({}).json(['--only', 'fault']);
    const many = await withCases({}, [
      { name: 'faulted', faults, expect: { exit: 'nonzero' } },
      { name: 'plain' },
      { name: 'skipped', skip: 'later', script: { inline: 'exit 1' } },
      { name: 'refused', state: [], expect: { exit: 1 } },
    ]).json(['cases', '--only', 'fault']);
    expect(one.findings).toHaveLength(2);
    expect(many).toEqual(one);
  });

  test('have each script probed on the state that it meets', async () => {
    const second = {
      inline: 'kubectl create configmap "$(kubectl get hr web -n a -o jsonpath={.metadata.labels.tier})"',
    };
    const { findings } = await withCases({}, [
      { name: 'two', attempts: [{ script: { inline: 'kubectl create configmap scene' } }, {}, { script: second }] },
    ]).json(['--only', 'rerun']);
    expect(findings).toMatchObject([{ message: expect.stringContaining('"app" already exists') }]);
  });

  test('whose script is in a manifest have a reproducing case that reads it there', async () => {
    const job = (code) => ({
      kind: 'Pod',
      metadata: { name: 'hook' },
      spec: { containers: [{ name: 'main', command: ['sh', '-ec', code] }] },
    });
    const project = withCases({ script: { manifest: '../hook.json' } });
    project.write('hook.json', job('kubectl delete secret old -n system'));
    const { findings } = await project.json(['--only', 'rerun', '--out', 'deep/found']);
    expect((await project.seatrial(['run', findings[0].repro])).exitCode).toBe(1);
    project.write('hook.json', job('kubectl delete secret old -n system --ignore-not-found'));
    expect((await project.seatrial(['run', findings[0].repro])).exitCode).toBe(0);
  });

  test('are inconclusive where the script should work and does not', async () => {
    const { inconclusive, exitCode } = await withCases({ state: [] }).json([]);
    expect(inconclusive).toMatchObject([{ message: expect.stringMatching(/m.case.yaml:\d+ \(one\): it exits 1/) }]);
    expect(exitCode).toBe(3);
  });

  test('accept a finding by probe and call, and no other', async () => {
    const some = await withCases({ accept: [DELETE] }).json(['--only', 'fault']);
    expect(some.findings).toMatchObject([{ message: expect.stringContaining('kubectl get hr') }]);
    const all = await withCases({ accept: [DELETE, LIST] }).json(['--only', 'fault']);
    expect(all).toMatchObject({
      exitCode: 0,
      findings: [],
      acceptances: [{ matched: 2, reason: DELETE.reason }, { matched: 2 }],
    });
  });

  test('accept a finding by path', async () => {
    const script = {
      inline: 'set -o pipefail; kubectl get hr api -n b -o json | jq ".spec.values | objects | .big | arrays | .[0].x"',
    };
    const probe = (path) =>
      withCases({ script, accept: [{ probe: 'shapes', path, reason: 'the chart checks it' }] }).json([
        '--only',
        'shapes',
      ]);
    expect(await probe('spec.values.big')).toMatchObject({ exitCode: 0, acceptances: [{ matched: 1 }] });
    expect((await probe('spec.values.b')).findings).toHaveLength(2);
  });

  test('may not accept what is not found, which only all the shards together can tell', async () => {
    const project = withCases({ accept: [{ ...DELETE, probe: 'rerun' }] });
    const stale = [
      { severity: 'error', message: expect.stringMatching(/m.case.yaml:\d+: this acceptance matches no finding/) },
    ];
    expect(await project.json(['--only', 'rerun'])).toMatchObject({ exitCode: 1, findings: stale });
    expect(await project.json(['--only', 'empty'])).toMatchObject({ exitCode: 0 });
    for (const index of [1, 2])
      project.write(`${index}.json`, await project.json(['--only', 'rerun', '--shard', `${index}/2`]));
    expect(JSON.parse(project.read('1.json')).findings).toEqual([]);
    expect(
      JSON.parse((await project.seatrial(['merge', '1.json', '2.json', '-F', 'json'])).stdout).findings,
    ).toMatchObject(stale);
  });

  test('may not accept for a probe that does not exist', async () => {
    const report = await withCases({ accept: [{ ...DELETE, probe: 'faults' }] }).json([]);
    expect(report).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('there is no probe "faults"') });
  });
});

test.each([
  [['--only', 'shape', '--', './migrate'], 'The probes are rerun, fault'],
  [['--state', 'state.json', './migrate'], 'go with `-- COMMAND`'],
  [['cases', '--', './migrate'], 'not both'],
  [['--state', 'state.json', '--'], 'the command to probe is missing'],
  [['--', './migrate'], 'needs a state on which the script works, but it exits 1'],
  [['--', './missing'], 'missing: no such file'],
  [[], 'cases: no such file or folder'],
])('probe %j is bad usage', async (args, message) => {
  expect(await careless().json(args)).toEqual({ exitCode: 2, stderr: expect.stringContaining(message) });
});
