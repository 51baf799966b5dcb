import fs from 'node:fs';
import { execaSync } from 'execa';
import { expect, test, vi } from 'vitest';
import { needs } from '../../needs.ts';
import { project } from '../../project.ts';
import { withEnoughTime } from '../../time-limit.ts';
import { chart, hr } from '../upgrade/charts.ts';

// Leaves a child, a child in a group of its own and a shim that waits for ever, and lists them with its parent.
const FAMILY = `tail -f /dev/null & echo $! >> list; sleep infinity & echo $! >> list
  set -m; tail -f /dev/null & echo $! >> list; set +m; echo $$ >> list; echo $PPID >> list; mv list pids`;

function start(script, flags = [], { isCase = false, family = FAMILY, ...options } = {}) {
  const command = ['bash', '-c', `${family}\n${script}`];
  const cases = [{ name: 'family', script: { command }, cwd: '.' }];
  const { seatrial, folder, read } = project({ 'tmp/.keep': '', 'a.case.yaml': { cases } });
  const args = isCase ? ['run', ...flags, 'a.case.yaml'] : ['exec', ...flags, '--', ...command];
  const subprocess = seatrial(args, { env: { TMPDIR: `${folder}/tmp` }, ...options });
  const isRunning = (pid) => /^[^Z]/.test(execaSync('ps', ['-o', 'stat=', '-p', pid], { reject: false }).stdout.trim());
  const patiently = (check) => vi.waitFor(check, { timeout: 30_000 });
  return {
    subprocess,
    hasStarted: () => fs.existsSync(`${folder}/pids`),
    started: () => patiently(() => read('pids')),
    isGone: () =>
      patiently(() => {
        expect(read('pids').trim().split('\n').filter(isRunning)).toEqual([]);
        expect(fs.readdirSync(`${folder}/tmp`)).toEqual(['.keep']);
      }),
  };
}

test("an attempt's folders go while the next one runs", async () => {
  const attempts = [
    { script: { inline: 'echo "$HOME" >"$SEATRIAL_FILES/home"' } },
    {
      script: { inline: 'read -r home <"$SEATRIAL_FILES/home"; while [ -e "$home" ]; do command -p sleep 0.05; done' },
    },
  ];
  const { seatrial } = project({ 'a.case.yaml': { cases: [{ name: 'two', attempts, expect: { exit: 0 } }] } });
  expect(await seatrial(['run', 'a.case.yaml'])).toMatchObject({ exitCode: 0 });
});

needs('git', 'helm')('the checkout of --base', () => {
  test('goes once seatrial has ended', async () => {
    const { seatrial, folder } = project({ ...chart('app'), 'state.json': { items: [hr('app')] }, 'tmp/.keep': '' });
    const git =
      'git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -q --no-gpg-sign -m a';
    execaSync('sh', ['-c', git], { cwd: folder });
    const args = ['rehearse', '--state=state.json', '--new-charts=app', '--base=HEAD'];
    expect(await seatrial(args, { env: { TMPDIR: `${folder}/tmp` } })).toMatchObject({ exitCode: 0 });
    await vi.waitFor(() => expect(fs.readdirSync(`${folder}/tmp`)).toEqual(['.keep']), { timeout: 30_000 });
  });
});

needs('ps', 'pkill')('nothing is left behind', () => {
  test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])('after %s', async (signal) => {
    const { subprocess, started, isGone } = start('wait');
    await started();
    subprocess.kill(signal);
    expect((await subprocess).exitCode).toBe({ SIGINT: 130, SIGTERM: 143 }[signal]);
    await isGone();
  });

  test.each([
    ['the script exits', 'exit 0', [], 0, ''],

    ['the call budget', 'while :; do sleep 1; done', ['--max-calls', '20'], 125, 'after 20 calls'],
  ])('after %s', async (_, script, flags, exitCode, message) => {
    const { subprocess, isGone } = start(script, flags);
    expect(await subprocess).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
    await isGone();
  });

  test('after the time limit', async () => {
    async function runFor(seconds) {
      const family = start('wait', ['--timeout', String(seconds)]);
      return { ...family, seconds, result: await family.subprocess };
    }
    const { result, isGone, seconds } = await withEnoughTime(runFor, ({ hasStarted }) => hasStarted());
    expect(result).toMatchObject({ exitCode: 125, stderr: expect.stringContaining(`time limit of ${seconds} s`) });
    await isGone();
  });

  test('after stdout is closed', async () => {
    const { subprocess, started, isGone } = start('yes', [], { buffer: false });
    await started();
    subprocess.stdout.destroy();
    expect((await subprocess).exitCode).toBe(141);
    await isGone();
  });
});

needs('ps', 'pkill')('nothing of a case is left behind', () => {
  test.each(['SIGINT', 'SIGKILL'])('after %s', async (signal) => {
    const { subprocess, started, isGone } = start('wait', [], { isCase: true });
    await started();
    subprocess.kill(signal);
    expect((await subprocess).exitCode).toBe({ SIGINT: 130 }[signal]);
    await isGone();
  });

  test('after the script exits', async () => {
    const { subprocess, isGone } = start('exit 0', [], { isCase: true });
    expect((await subprocess).exitCode).toBe(0);
    await isGone();
  });

  test('after the script exits, and a child in a group of its own has closed its output', async () => {
    const script = 'set -m; tail -f /dev/null >/dev/null 2>&1 & echo $! > pids';
    const { subprocess, isGone } = start(script, [], { isCase: true, family: '' });
    expect((await subprocess).exitCode).toBe(0);
    await isGone();
  });

  test('after the time limit', async () => {
    async function runFor(seconds) {
      const family = start('wait', ['--timeout', String(seconds)], { isCase: true });
      return { ...family, result: await family.subprocess };
    }
    const { result, isGone } = await withEnoughTime(runFor, ({ hasStarted }) => hasStarted());
    expect(result).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('time limit') });
    await isGone();
  });
});

test("a script has none of the user's credentials", async () => {
  const env = {
    KUBECONFIG: '/real',
    KUBERNETES_SERVICE_HOST: 'x',
    HELM_KUBETOKEN: 'x',
    AWS_PROFILE: 'x',
    WANTED: 'yes',
  };
  const { stdout } = await project().seatrial(['exec', '--env', 'WANTED', '--', 'env'], { env });
  const names = stdout
    .trim()
    .split('\n')
    .map((line) => line.split('=')[0]);
  expect(names.sort()).toEqual(['HOME', 'KUBECONFIG', 'PATH', 'SHLVL', 'TMPDIR', 'TZ', 'WANTED']);
  expect(stdout).toMatch(/^HOME=.*seatrial.*\n(.*\n)*KUBECONFIG=.*seatrial/m);
});
