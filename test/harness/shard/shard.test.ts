import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inShard } from '../../../harness/shard/shard.ts';
import { project } from '../../project.ts';
import { asBats, asCases } from '../commands/run/twin-suites.ts';

const tests = (count, prefix) => Array.from({ length: count }, (_, i) => ({ name: `${prefix} ${i}`, fails: i === 2 }));

async function sharded(files, count, flags = []) {
  const made = project(files);
  const [names, runs] = [[], []];
  for (let index = 1; index <= count; index++) {
    runs.push(await made.seatrial(['run', '--shard', `${index}/${count}`, '-F', 'json', ...flags]));
    names.push(`${index}.json`);
    made.write(`${index}.json`, runs.at(-1).stdout);
  }
  return { ...made, names, runs };
}

test('every key is in exactly one shard', () => {
  const property = fc.property(fc.string(), fc.integer({ min: 1, max: 40 }), (key, count) => {
    const owners = Array.from({ length: count }, (_, i) => inShard({ index: i + 1, count }, key));
    expect(owners.filter(Boolean)).toHaveLength(1);
  });
  fc.assert(property, { seed: 6 });
});

test('merged shards give the report and exit code of one whole run', async () => {
  const files = {
    'cases/a.case.yaml': asCases(tests(9, 'case')),
    ...Object.fromEntries(['x', 'y', 'z'].map((name) => [`cases/${name}.bats`, asBats(tests(2, name))])),
  };
  const { seatrial, names, runs } = await sharded(files, 3);
  expect(runs.filter(({ stdout }) => JSON.parse(stdout).cases.length > 0)).toHaveLength(3);
  const [whole, merged] = [await seatrial(['run']), await seatrial(['merge', ...names.reverse()])];
  expect(merged).toMatchObject({ stdout: whole.stdout, exitCode: 1 });
  const { shard, cases } = JSON.parse((await seatrial(['merge', ...names, '-F', 'json'])).stdout);
  expect([shard, cases.length]).toEqual([undefined, 15]);
});

test('a case keeps its shard when others are added and the checkout is elsewhere', async () => {
  const inFirst = async (all) => {
    const { stdout } = await project({ 'cases/a.case.yaml': asCases(all) }).seatrial([
      'run',
      '--shard',
      '1/2',
      '-F',
      'json',
    ]);
    return JSON.parse(stdout).cases.flatMap(({ name }) => (name.startsWith('old') ? [name] : []));
  };
  const before = await inFirst(tests(8, 'old'));
  expect(before.length).toBeGreaterThan(0);
  expect(await inFirst([...tests(3, 'new'), ...tests(8, 'old')])).toEqual(before);
});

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
