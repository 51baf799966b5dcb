import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { needs, REAL } from '../../../needs.ts';
import { project } from '../../../project.ts';

needs(...REAL)('a real kubectl that gets past the shim', () => {
  test('reaches nothing, and is reported', async () => {
    const kubectl = execaSync('sh', ['-c', 'command -v "$0"', REAL[2]]).stdout;
    const { exitCode, stderr } = await project().seatrial([
      'exec',
      '--',
      'sh',
      '-c',
      '"$0" get ns 2>/dev/null || true',
      kubectl,
    ]);
    expect(stderr).toContain('a real Kubernetes client');
    expect(exitCode).toBe(125);
  });
});
