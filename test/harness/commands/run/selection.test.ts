import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../../../project.ts';
import { asBats, asCases, planAndResults, realBats } from './twin-suites.ts';

const TESTS = {
  a: [
    { name: 'adopts release 1', tags: ['fast', 'redis'] },
    { name: 'adopts release 22 (a.b) #4', tags: ['redis'], fails: true },
    { name: 'waits for d', skip: 'no controller', tags: ['slow'] },
  ],
  b: [{ name: 'stamps -x "last"' }, { name: 'Adopts nothing', tags: ['fast', 'area:flux'], fails: true }],
  'deep/c': [{ name: 'adopts in a subfolder', tags: ['fast'] }],
};

function twins() {
  const files = Object.entries(TESTS).flatMap(([name, tests]) => [
    [`cases/${name}.case.yaml`, asCases(tests)],
    [`test/${name}.bats`, asBats(tests)],
  ]);
  return project(Object.fromEntries(files));
}

describe("the plan and result lines are real bats'", () => {
  test.each([
    [[]],
    [['-r']],
    [['-f', '^adopts']],
    [['-f', '[[:digit:]]{2}']],
    [['-f', '\\(a\\.b\\)|\\d$']],
    [['--negative-filter', 'adopts']],
    [['-r', '-f', 'dopts', '--negative-filter', '[0-9]']],
    [['--filter-tags', 'fast,redis']],
    [['--filter-tags', 'slow', '--filter-tags', 'area:flux']],
    [['-r', '--filter-tags', 'fast, ! redis']],
    [['--filter-tags', '!fast,!slow']],
    [['--filter-tags', '']],
    [['-rt', '--abort']],
  ])('%j', async (flags) => {
    const { seatrial, folder } = twins();
    const theirs = await realBats([...flags, 'test'], folder);
    expect(planAndResults(theirs).length).toBeGreaterThan(1);
    for (const path of ['cases', 'test']) {
      const ours = await seatrial(['run', ...flags, path]);
      expect([planAndResults(ours), ours.exitCode]).toEqual([planAndResults(theirs), theirs.exitCode]);
    }
  });

  test('-c', async () => {
    const { seatrial, folder } = twins();
    const flags = ['-cr', '--filter-tags', 'fast'];
    expect((await realBats([...flags, 'test'], folder)).stdout).toBe('3');
    expect(await seatrial(['run', ...flags, 'cases', 'test'])).toMatchObject({ stdout: '6\n', exitCode: 0 });
  });

  test('-T', async () => {
    const { seatrial, folder } = twins();
    const timeless = (run) => planAndResults(run).map((line) => line.replace(/ in \d+ms/, ' in Nms'));
    const theirs = timeless(await realBats(['-T', 'test'], folder));
    expect(theirs).toContain('ok 3 waits for d in Nms # skip no controller');
    for (const path of ['cases', 'test']) expect(timeless(await seatrial(['run', '-T', path]))).toEqual(theirs);
  });

  test('--filter-status, run after run', async () => {
    const runs = [
      ['-f', 'release'],
      ['--filter-status', 'failed'],
      ['--filter-status', 'failed'],
      ['-f', '22'],
      ['--filter-status', 'missed'],
    ];
    const { folder } = twins();
    const logs = `${folder}/test/.bats/run-logs`;
    fs.mkdirSync(logs, { recursive: true });
    const theirs = [];
    for (const [i, flags] of runs.entries()) {
      theirs.push(planAndResults(await realBats([...flags, 'test'], folder)));
      // bats names its logs by the second, and these runs may share one.
      for (const log of fs.readdirSync(logs).filter((name) => name.includes('UTC')))
        fs.renameSync(`${logs}/${log}`, `${logs}/0${i}.log`);
    }
    expect(theirs.map(([plan]) => plan)).toEqual(['1..2', '1..4', '1..2', '1..1', '1..4']);
    for (const path of ['cases', 'test']) {
      const { seatrial } = twins();
      for (const [i, flags] of runs.entries())
        expect(planAndResults(await seatrial(['run', ...flags, path]))).toEqual(theirs[i]);
    }
  });
});

test('a bats test that failed runs again though its namesake passed', async () => {
  const { seatrial } = project({ 'a.bats': asBats([{ name: 'x' }]), 'b.bats': asBats([{ name: 'x', fails: true }]) });
  await seatrial(['run', '.']);
  expect(planAndResults(await seatrial(['run', '--filter-status', 'failed', '.']))).toContain('not ok 2 x');
});

test('with no usable record, --filter-status runs every test and says so', async () => {
  const { seatrial, write } = twins();
  write('.seatrial/last-run.json', '{"failed": 3');
  expect(await seatrial(['run', '-c', '--filter-status', 'failed'])).toMatchObject({
    stdout: '6\n',
    stderr: 'seatrial: no earlier run is on record, so every test runs\n',
  });
});

test('no match is exit 1, unless it is allowed', async () => {
  const { seatrial } = twins();
  const args = ['run', '-r', '-f', '-nothing', 'cases', 'test'];
  expect(await seatrial(args)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/^1\.\.0\n# no test matches/),
  });
  expect(await seatrial([...args, '--allow-empty-suite'])).toMatchObject({ exitCode: 0, stdout: '1..0\n' });
});

test('tests that only -r would run are not passed over in silence', async () => {
  const { seatrial } = twins();
  expect((await seatrial(['run', '-c', 'cases'])).stderr).toBe('seatrial: the tests in cases/deep run only with -r\n');
  expect((await seatrial(['run', '-c', 'cases', 'cases/deep'])).stderr).toBe('');
});

test.each([
  [['-f', '(a'], '--filter: (a is no valid POSIX extended regular expression'],
  [['-f', '(a', 'test'], '--filter: (a is no valid'],
  [['nowhere'], 'nowhere: no such file or folder'],
  [['-j', '0'], 'Expected a whole number above 0'],
  [['-F', 'xml'], 'Allowed choices are pretty, tap, tap13, junit, json, github'],
  [['--shard', '0/2'], 'Expected I/N with I from 1 to N'],
])('%j is bad usage', async (args, message) => {
  expect(await twins().seatrial(['run', ...args])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});
