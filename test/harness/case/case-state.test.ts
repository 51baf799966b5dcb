import { expect, test } from 'vitest';
import { project } from '../../project.ts';

test("the stamp's namespace is there although no object is in it", async () => {
  const script = { inline: 'kubectl create configmap v -n ops --from-literal version=2' };
  const cases = [{ name: 'a', script, stamp: 'configmap/ops/v', expect: { stamp: '2' } }];
  const { exitCode, stdout } = await project({ 'a.case.yaml': { cases } }).seatrial(['run', '.']);
  expect(exitCode, stdout).toBe(0);
});
