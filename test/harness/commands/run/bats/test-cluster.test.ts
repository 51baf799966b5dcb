import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { needs } from '../../../../needs.ts';
import { planAndResults, realBats } from '../twin-suites.ts';
import { suite } from './suite.ts';

needs('flock')('with flock', () => {
  test('each test has its own cluster and log, under seatrial run and under plain bats', async () => {
    const { seatrial, folder } = suite(`
teardown() { kubectl get hr -A; }
@test "deletes" {
  kubectl delete hr db -n a & wait
  [ "$(cat "$SEATRIAL_LOG")" = "kubectl delete hr db -n a" ]
  run kubectl get hr db -n a
  [ "$status" = 1 ]
}
@test "still has it" {
  [ ! -s "$SEATRIAL_LOG" ]
  [ "$(sh -c 'cd /; kubectl get hr -A -o json' | jq .items[0].spec.values.version)" = 1 ]
}
@test "starts again with a fault" {
  seatrial_start --with '{state: [{release: b/web}], faults: [{call: {verb: get}, error: forbidden}]}'
  run kubectl get hr -A
  [[ $output == *Forbidden* ]]
  [ "$(kubectl get hr -A -o name)" = helmrelease.helm.toolkit.fluxcd.io/web ]
}
@test "skips" { skip; }`);
    const lines = ['1..4', 'ok 1 deletes', 'ok 2 still has it', 'ok 3 starts again with a fault', 'ok 4 skips # skip'];
    const env = { BATS_LIB_PATH: (await seatrial(['bats-lib'])).stdout.trim() };
    for (const run of [await seatrial(['run', '-j', '2', '.']), await realBats(['.'], folder, { env })])
      expect([run.exitCode, ...run.stdout.trim().split('\n')]).toEqual([0, ...lines]);
  });
});

test('a test fails on a swallowed call that is not modelled', async () => {
  const call = 'kubectl port-forward pod/x 80 2>/dev/null || true';
  const run = await suite(`@test "t" { ${call}; }\n@test "late" {\nteardown() { :; }; ${call}; }`).seatrial([
    'run',
    '.',
  ]);
  expect([run.exitCode, ...planAndResults(run)]).toEqual([1, '1..2', 'not ok 1 t', 'not ok 2 late']);
  expect(run.stdout).toContain('not modelled');
});

test("the test's own teardown can still fail it", async () => {
  const run = await suite('teardown() { false; }\n@test "t" { true; }').seatrial(['run', '.']);
  expect(planAndResults(run)).toEqual(['1..1', 'not ok 1 t']);
});

test('once the cluster is gone, no other kubectl on PATH is reached', async () => {
  const { seatrial, write, folder } = suite(
    '@test "t" { kubectl get ns; seatrial_stop; run kubectl get ns; [ $status = 125 ]; }',
  );
  write('bin/kubectl', '#!/bin/sh\n');
  const run = await seatrial(['run', '.'], { env: { PATH: `${folder}/bin:${process.env.PATH}` } });
  expect(planAndResults(run)).toEqual(['1..1', 'ok 1 t']);
});

test('--helm-version reaches the tests', async () => {
  const run = await suite('@test "t" { helm version --short | grep ^v3; }').seatrial([
    'run',
    '.',
    '--helm-version',
    '3',
  ]);
  expect(planAndResults(run)).toEqual(['1..1', 'ok 1 t']);
});

needs('ps')('with ps', () => {
  test('under plain bats, a test that is killed leaves no server', async () => {
    const { seatrial, folder, read } = suite('@test "t" { ps -A -ww -o args > during; kill -9 $$; }');
    const env = { BATS_LIB_PATH: (await seatrial(['bats-lib'])).stdout.trim(), TMPDIR: folder };
    await realBats(['.'], folder, { env });
    const server = `--serve ${folder}`;
    expect(read('during')).toContain(server);
    await vi.waitFor(
      async () => expect((await execa('ps', ['-A', '-ww', '-o', 'args'])).stdout).not.toContain(server),
      30_000,
    );
  });
});
