import { expect, test } from 'vitest';
import { project } from '../../project.ts';

test('a saved case is not changed by a project file', async () => {
  const { seatrial, read, write } = project({ script: 'test -z "${WHO-}"' });
  await seatrial('exec --save-case cases/bug.case.yaml -- bash script'.split(' '));
  expect(read('cases/bug.case.yaml')).toContain('version: 1\nstandalone: true\n');
  write('seatrial.yaml', 'env: {WHO: me}');
  expect((await seatrial(['run'])).stdout).toBe('1..1\nok 1 bash script\n');
});
