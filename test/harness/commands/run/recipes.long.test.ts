import { expect, test } from 'vitest';
import { needs, REAL } from '../../../needs.ts';
import { project } from '../../../project.ts';
import { recipe } from './recipe.ts';

needs(...REAL)("the manual's Indexed Job", () => {
  test('is accepted by a real API server, which would catch a slip in it', async () => {
    const job = recipe('job.yaml');
    const { seatrial } = project({ 'job.yaml': job, 'slip.yaml': job.replace('Indexed', 'NonIndexed') });
    const script = '! kubectl apply -f slip.yaml && kubectl apply --validate=strict -f job.yaml';
    expect(await seatrial(['exec', '--backend', 'real', '--', 'sh', '-c', script])).toMatchObject({
      exitCode: 0,
      stdout: 'job.batch/seatrial created\n',
      stderr: expect.stringContaining('requires indexed completion mode'),
    });
  });
});
