import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { faultyChain } from '../../../../faulty-variants.ts';
import { project } from '../../../../project.ts';
import { MIGRATIONS, release, STAMP, stamp } from '../fleet.ts';

test('faulty variant (a) names both bad releases among 1,000, and its smallest case fails', async () => {
  const odd = { 137: 'broken', 802: 'worse' };
  const fleet = Array.from({ length: 1000 }, (_, i) => release(`t${i % 9}/db-${i}`, odd[i] ?? { version: 'v7.1' }));
  const items = [stamp(3), ...fleet];
  const { seatrial, read } = project({ 'fleet.json': { items } });
  const chain = faultyChain('a');
  const result = await seatrial(['rehearse', chain, '--state', 'fleet.json', ...STAMP, '-F', 'json']);
  const found = JSON.parse(result.stdout).clusters[0].findings.filter(({ type }) => type === 'culprit');
  expect(found.map(({ objects }) => objects)).toEqual([['HelmRelease/t1/db-802'], ['HelmRelease/t2/db-137']]);
  expect(result.exitCode).toBe(1);

  const [{ state }] = parse(read(found[0].repro)).cases;
  expect(state[0].items.map(({ spec }) => spec)).toEqual([
    undefined,
    { chartRef: { name: 'database' }, values: 'worse' },
  ]);
  const run = await seatrial(['run', found[0].repro]);
  expect([run.exitCode, run.stdout]).toEqual([1, expect.stringContaining('jq: error')]);
  fs.copyFileSync(`${MIGRATIONS}/3`, `${chain}/3`);
  expect((await seatrial(['run', found[0].repro])).exitCode).toBe(0);
});
