import { expect, test } from 'vitest';
import { project } from '../../../project.ts';

const exec = (script, ...flags) => project().seatrial(['exec', ...flags, '--', 'sh', '-ec', script]);

test('oc is kubectl, in the project that the script chose', async () => {
  const { stdout } = await exec(
    'oc create ns a; oc project a; oc create cm b; kubectl get cm -n a -o name; oc project -q',
  );
  expect(stdout.trim().split('\n').slice(-2)).toEqual(['configmap/b', 'a']);
});

test("oc's own commands are not modelled", async () => {
  expect(await exec('oc adm upgrade')).toMatchObject({
    exitCode: 125,
    stderr: expect.stringContaining('oc adm (stub'),
  });
});

test('a stub for oc answers the calls that it matches, and leaves the others to the cluster', async () => {
  const stubs = [{ call: { command: 'oc', verb: 'get' }, reply: { stdout: 'stubbed\n' } }];
  const { stdout } = await exec('oc get cm; oc create cm a', '--with', JSON.stringify({ stubs }));
  expect(stdout.trim()).toBe('stubbed\nconfigmap/a created');
});
