import { describe, expect, test } from 'vitest';
import { STAMP } from './probing.ts';
import { careless } from './careless.ts';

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
      inline:
        'set -o pipefail; kubectl get hr api -n b -o json | jq ".spec.values | objects | .big | arrays | .[0].x" && kubectl create cm done',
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
