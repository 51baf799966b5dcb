import { expect, test } from 'vitest';
import { node, pod } from '../../../fakes/controllers/manifests.ts';
import { project } from '../../../project.ts';

test.each([
  ['all', 0, false],
  ['none', 1, true],
])('with the controllers %s, a drain exits %i, and its wait is unmet: %s', async (controllers, exit, isUnmet) => {
  const items = [node('a'), pod('one', { nodeName: 'a' })];
  const { seatrial } = project({ 'state.json': { apiVersion: 'v1', kind: 'List', items } });
  const drain = 'kubectl drain a --force --timeout=20s'.split(' ');
  const { exitCode, stderr } = await seatrial([
    'exec',
    '--state=state.json',
    `--controllers=${controllers}`,
    '--',
    ...drain,
  ]);
  expect([exitCode, stderr.includes('never happened')]).toEqual([exit, isUnmet]);
});

test('a loop around a call that is not modelled is reported once', async () => {
  const cases = [
    {
      name: 'loop',
      script: { inline: 'for i in 1 2 3; do kubectl logs p 2>/dev/null; done; true' },
      expect: { exit: 0 },
    },
  ];
  const { stdout } = await project({ 'a.case.yaml': { cases } }).seatrial(['run', '.']);
  expect(stdout.match(/not modelled: kubectl logs/g)).toHaveLength(1);
});

test('a wait for a stalled object points to `stalled`, and not to a reaction', async () => {
  const { seatrial } = project({ 'state.json': { items: [node('a'), pod('one', { nodeName: 'a' })] } });
  const keys = '--with={controllers: all, stalled: ["pod/*/one"]}';
  const drain = 'kubectl drain a --force --timeout=20s'.split(' ');
  const { stderr } = await seatrial(['exec', '--state=state.json', keys, '--', ...drain]);
  expect(stderr).toContain('never happened (that is meant, if `stalled` names it)');
});
