import { expect, test } from 'vitest';
import { project } from '../../../project.ts';

test('a column that YAML reads as a boolean is told to take quotes', async () => {
  const { stderr } = await project({ 'a.case.yaml': 'cases: [{name: <n>, each: [{n: 1}]}]' }).seatrial(['run', '.']);
  expect(stderr).toContain('put its name in quotes');
});
