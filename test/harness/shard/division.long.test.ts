import { expect, test } from 'vitest';
import { project } from '../../project.ts';
import { chain, STAMP, stamp } from '../commands/rehearse/fleet.ts';

const FILES = {
  ...chain({ 1: 'kubectl create cm made -n default' }),
  'a.json': stamp(1),
  'b.json': stamp(1),
  'cases/a.case.yaml': { cases: [{ name: 'a', script: '../m/1', state: '../a.json' }] },
};

test.each([
  ['run', [], ['--env', 'A=b']],
  ['mutate', [], ['--script', 'm']],
  ['probe', ['--only', 'noise'], ['--only', 'rerun']],
  ['rehearse', ['m', ...STAMP, '--cluster', 'a.json'], ['b.json']],
])('shards of %s merge across checkouts, but not across scripts or flags', async (command, flags, otherFlags) => {
  const shard = async (made, index, ...more) =>
    (await made.seatrial([command, '--shard', `${index}/2`, '-F', 'json', ...flags, ...more])).stdout;
  const here = project(FILES);
  here.write('1.json', await shard(here, 1));
  const mergedWith = async (files, ...more) => {
    here.write('2.json', await shard(project({ ...FILES, ...files }), 2, ...more));
    return here.seatrial(['merge', '1.json', '2.json']);
  };
  const refusal = { exitCode: 2, stderr: expect.stringContaining('are not from one run') };
  expect(await mergedWith({}, '-j', '1')).toMatchObject({ exitCode: 0, stderr: '' });
  expect(await mergedWith({}, ...otherFlags)).toMatchObject(refusal);
  expect(await mergedWith(chain({ 1: 'true' }))).toMatchObject(refusal);
});
