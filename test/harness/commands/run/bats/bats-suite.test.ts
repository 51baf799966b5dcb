import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { needs } from '../../../../needs.ts';
import { project } from '../../../../project.ts';
import { asCases, planAndResults } from '../twin-suites.ts';

const PASS = '@test "passes" { true; }\n';

test('cases and bats tests are one report', async () => {
  const { seatrial } = project({
    'test/a.bats': '\n@test "old" {\n  run echo said\n  [ "$output" = other ]\n}\nfine() { # @test\n  true\n}\n',
    'test/b.case.yaml': asCases([{ name: 'new' }]),
  });
  const { stdout, exitCode } = await seatrial(['run', 'test', '-F', 'json', '--print-output-on-failure']);
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout).cases).toMatchObject([
    { name: 'new', status: 'passed' },
    {
      name: 'old',
      status: 'failed',
      file: 'test/a.bats',
      line: 2,
      message: expect.stringMatching(/line 4.*Last output:\nsaid/s),
    },
    { name: 'fine', status: 'passed', line: 6 },
  ]);
});

test.each([
  ['is killed', 'kill -9 $$', /not ok 2 dies\n# the test began, but bats gave no result/],
  ['replaces itself', 'exec true', /not ok 2 dies/],
  // Lines that were still in bats' own pipeline die with it, so how many tests it told of varies.
  ['kills bats', 'kill -9 0', /# bats was killed\n# [123] of 3 tests did not run/],
  ['writes a result of its own and vanishes', 'echo "ok 2 forged" >&3; exec true', /not ok 2 dies/],
])('it is never green when a test %s', async (_, body, report) => {
  const { seatrial } = project({ 'a.bats': `${PASS}@test "dies" { ${body}; }\n@test "last" { true; }` });
  expect(await seatrial(['run', '.'])).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(report) });
});

test('a file that bats cannot read is bad input', async () => {
  const { exitCode, stderr } = await project({ 'a.bats': '@test "open" {\n  if\n' }).seatrial(['run', '.']);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/bats cannot read the tests:.*a\.bats.*syntax error/s)]);
});

test('a name may look like an outcome or hold a variable, and a test may be tried again', async () => {
  const { seatrial } = project({
    'a.bats': `BATS_TEST_RETRIES=1; WHO=me
@test "x in 5ms # skip y" { true; }
@test "for $WHO" { [ "$BATS_TEST_TRY_NUMBER" = 2 ]; }`,
  });
  expect(JSON.parse((await seatrial(['run', '.', '-F', 'json'])).stdout)).toMatchObject({
    errors: [],
    cases: [
      { name: 'x in 5ms # skip y', status: 'passed' },
      { name: 'for me', status: 'passed' },
    ],
  });
});

needs('ps', 'flock')('with ps and flock', () => {
  test("-j runs files side by side without GNU parallel, in order, under the folder's one setup_suite", async () => {
    const { seatrial, read } = project({
      'test/setup_suite.bash': 'setup_suite() { echo once >> setups; }',
      "test/deep/a it's.bats": 'BATS_TEST_TIMEOUT=30\n@test "waits" { until [ -e done ]; do sleep 0.05; done; }',
      'test/deep/b.bats': '@test "fails" { touch done; false; }',
      'test/deep/c.bats': PASS,
    });
    const run = await seatrial(['run', '-r', '-j', '2', 'test']);
    expect([run.exitCode, ...planAndResults(run)]).toEqual([1, '1..3', 'ok 1 waits', 'not ok 2 fails', 'ok 3 passes']);
    expect(read('setups')).toBe('once\n');
  });
});

async function expectCleanInterrupt(flags) {
  const { seatrial, folder, read } = project({
    'a.bats': 'teardown() { sleep 0.3; touch torn-down; }\n@test "hangs" { sh -c "echo > pid; exec sleep 60"; }',
    'tmp/.keep': '',
  });
  const run = seatrial(['run', '.', ...flags], { env: { TMPDIR: `${folder}/tmp` } });
  await vi.waitFor(() => expect(read('pid')).toMatch(/\n/), 60_000);
  run.kill('SIGINT');
  expect((await run).exitCode).toBe(130);
  expect(fs.readdirSync(folder)).toContain('torn-down');
  expect(fs.readdirSync(`${folder}/tmp`)).toEqual(['.keep']);
}

test('Ctrl-C runs the teardown and leaves nothing behind', () => expectCleanInterrupt([]));

needs('flock')('with flock', () => {
  test('Ctrl-C under -j runs the teardown and leaves nothing behind', () => expectCleanInterrupt(['-j', '2']));
});
