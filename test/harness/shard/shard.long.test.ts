import { expect, test } from 'vitest';
import { asBats, asCases } from '../commands/run/twin-suites.ts';
import { sharded, tests } from './sharded.ts';

test.each([
  ['a.case.yaml', asCases],
  ['a.bats', asBats],
])('a shard without work passes, but not a suite without any: %s', async (name, write) => {
  const files = { [`cases/${name}`]: write(tests(1, 'only')) };
  for (const [flags, exitCode] of [
    [[], 0],
    [['-f', 'nothing'], 1],
  ]) {
    const { seatrial, names, runs } = await sharded(files, 2, flags);
    runs.push(await seatrial(['merge', ...names]));
    expect(runs.map((run) => run.exitCode)).toEqual([exitCode, exitCode, exitCode]);
  }
});

test("merge refuses anything but one run's complete set", async () => {
  const { seatrial, write, read } = await sharded({ 'cases/a.case.yaml': asCases(tests(2, 'case')) }, 2);
  const run = async (...flags) => (await seatrial(['run', '-F', 'json', ...flags])).stdout;
  write('of-three.json', await run('--shard', '2/3'));
  write('filtered.json', await run('--shard', '2/2', '-f', '1'));
  write('whole.json', await run());
  write('empty.json', '');
  write('cut.json', read('2.json').slice(0, 50));
  write('edited.json', { ...JSON.parse(read('2.json')), cases: 'none' });
  const refusals = {
    '': 'no result for shard 2/2',
    '1.json': '1.json and 1.json are both shard 1',
    'of-three.json': 'of-three.json is from seatrial run in 3 shards, but 1.json is from seatrial run in 2 shards',
    'filtered.json': 'shards 1 and 2 divided different tests',
    'whole.json': 'whole.json: this is not what a command prints with --shard I/N -F json',
    'empty.json': 'empty.json: the file is empty, so its shard did not finish',
    'cut.json': 'cut.json:',
    'edited.json': 'edited.json: cases must be a list',
    'lost.json': 'lost.json: no such file',
  };
  for (const [second, message] of Object.entries(refusals)) {
    const merged = await seatrial(['merge', '1.json', second].filter(Boolean));
    expect(merged).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining(`seatrial: ${message}`) });
  }
});
