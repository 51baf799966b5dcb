import path from 'node:path';
import { expect, test } from 'vitest';
import { needs, REAL } from '../../../needs.ts';
import { project, ROOT } from '../../../project.ts';
import { ATTENTION, MIGRATIONS, STAMP } from './fleet.ts';

async function example(flags) {
  const states = ['fleet', 'secrets'].flatMap((name) => ['--state', path.join(ROOT, `cases/fixtures/${name}.yaml`)]);
  const args = ['rehearse', MIGRATIONS, ...states, ...STAMP, ...ATTENTION, '-F', 'json', ...flags];
  const { verdict, summary, clusters } = JSON.parse((await project().seatrial(args)).stdout);
  const withoutAuthors = (key, value) => (key === 'migrations' ? undefined : value);
  const changes = clusters[0].changes.map((change) => JSON.stringify(change, withoutAuthors)).sort();
  return { verdict, summary, changes };
}

test('the example chain does the same alone and under its runner', async () => {
  const alone = await example([]);
  expect(alone).toMatchObject({ verdict: 'pass', summary: { releases: 11, deleted: 1, attention: 7 } });
  expect(await example(['--runner', path.join(MIGRATIONS, 'run.sh')])).toEqual(alone);
});

needs(...REAL)('--backend real', () => {
  test('gives the example chain the same verdict and changes', async () => {
    expect(await example(['--backend', 'real'])).toEqual(await example([]));
  });
});
