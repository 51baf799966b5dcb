import { expect, test } from 'vitest';
import { project } from '../../project.ts';

test('a plugin is an unknown command, unless a stub answers it', async () => {
  const script = { inline: 'kubectl cnpg status db -n shop --verbose' };
  const cases = [
    { name: 'absent', script, expect: { exit: 1, stderr: { includes: 'unknown command "cnpg"' } } },
    {
      name: 'stubbed',
      script,
      stubs: [{ call: { verb: 'cnpg' }, reply: { stdout: 'healthy' } }],
      expect: { stdout: { includes: 'healthy' }, calls: [{ verb: 'cnpg', times: 1 }] },
    },
  ];
  const { exitCode, stdout, stderr } = await project({ 'a.case.yaml': { cases } }).seatrial(['run', 'a.case.yaml']);
  expect([exitCode, stderr, stdout]).toEqual([0, '', '1..2\nok 1 absent\nok 2 stubbed\n']);
});
