import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inShard } from '../../../harness/shard/shard.ts';
import { project } from '../../project.ts';
import { asBats, asCases } from '../commands/run/twin-suites.ts';
import { sharded, tests } from './sharded.ts';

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
