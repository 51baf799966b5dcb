import { expect, test } from 'vitest';
import { project } from '../../../../project.ts';

const onLinux = test.runIf(process.platform === 'linux');

onLinux.each([[[]], [['-j', '2']]])('a test that waits for an orphan fails at its time limit: %j', async (flags) => {
  const { seatrial } = project({
    'a.bats': `BATS_TEST_TIMEOUT=$((1 + 2))
setup_file() { (sleep 600 >/dev/null 2>&1 3>&- 4>&- & echo $! > server); }
@test "stray" { run bash -c 'sleep 601 & echo hi'; }
@test "the server still runs" { sleep 0.1; grep -q sleep "/proc/$(cat server)/cmdline"; }`,
  });
  const { stdout } = await seatrial(['run', '.', '-F', 'json', ...flags]);
  expect(JSON.parse(stdout).cases).toMatchObject([
    { status: 'failed', timeout: 3, message: expect.stringContaining('waiting for `sleep 601`') },
    { status: 'passed' },
  ]);
});

onLinux('a run ends although a test left a child behind, and names it', async () => {
  const { exitCode, stderr } = await project({ 'a.bats': '@test "t" {\n  sleep 600 &\n}' }).seatrial(['run', '.']);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('bats was waiting for `sleep 600`')]);
});

test('with no time limit, a test may wait for an orphan', async () => {
  const { seatrial } = project({ 'a.bats': `@test "t" { run sh -c '(sleep 2; echo late) &'; [ $output = late ]; }` });
  expect(await seatrial(['run', '.'])).toMatchObject({ exitCode: 0, stderr: '' });
});
