import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { planAndResults, realBats } from './twin-suites.ts';
import { twins } from './tagged-suite.ts';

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
