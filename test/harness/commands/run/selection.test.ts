import { expect, test } from 'vitest';
import { project } from '../../../project.ts';
import { asBats, planAndResults } from './twin-suites.ts';
import { twins } from './tagged-suite.ts';

test.each(['cases', 'test'])('names and tags select among the tests in %s/', async (path) => {
  const flags = ['-r', '-f', 'dopts', '--negative-filter', 'nothing', '--filter-tags', 'fast'];
  const run = await twins().seatrial(['run', ...flags, path]);
  expect(planAndResults(run)).toEqual(['1..2', 'ok 1 adopts release 1', 'ok 2 adopts in a subfolder']);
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
