import fs from 'node:fs';
import net from 'node:net';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../../../needs.ts';
import { project } from '../../../project.ts';

const map = (name, metadata) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'default', name, ...metadata },
});
const CASES = {
  state: [
    map('parent', { uid: 'u' }),
    map('child', { ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'parent', uid: 'u' }] }),
  ],
  controllers: 'all',
  stubs: [{ call: { command: 'curl' }, reply: { stdout: 'pong\n' } }],
  cases: [
    {
      name: 'twice',
      attempts: [
        {
          script: { inline: 'kubectl create cm first' },
          faults: [{ call: { verb: 'get' }, error: 'unavailable', optional: true }],
        },
        { script: { inline: 'kubectl create cm second; echo oh >&2; exit 3' } },
      ],
    },
    { name: 'other', script: { inline: 'true' } },
  ],
};

/** Types some lines into the shell. It gets a session of its own, so that it leaves the terminal of the tests alone. */
function typed(input, { args = ['-f', 'twice'], shell = 'bash', files = {}, env = {} } = {}) {
  const made = project({ 'cases/a.case.yaml': CASES, ...files });
  const variables = {
    HOME: made.folder,
    SHELL: shell,
    ENV: `${made.folder}/.shrc`,
    ZDOTDIR: undefined,
    SHLVL: undefined,
    ...env,
  };
  return made
    .seatrial(['shell', ...args], { input, env: variables, detached: true })
    .then((result) => ({ ...result, ...made }));
}

test('the shell has the state, stubs and controllers of the case, and none of its faults', async () => {
  const { stdout, exitCode } = await typed(
    'kubectl get cm -o name; curl x; kubectl delete cm parent >/dev/null; sleep 5; kubectl get cm -o name; exit 7\n',
  );
  expect({ stdout, exitCode }).toEqual({ stdout: 'configmap/child\nconfigmap/parent\npong\n', exitCode: 7 });
});

test.each([
  [['--after'], 'first second', /Attempt 2 exited with 3.\nstderr:\n {2}oh\n.*after attempt 2 of 2/],
  [['--attempt', '2'], 'first', /before attempt 2 of 2/],
])('%j chooses the moment', async (flags, names, said) => {
  const { stdout, stderr } = await typed('kubectl get cm -o name\n', { args: ['-f', 'twice', ...flags] });
  expect(stdout.match(/first|second/g).join(' ')).toBe(names);
  expect(stderr).toMatch(said);
});

test.each([
  [{ script: '../m/1', args: ['a b'] }, "m/1 'a b'"],
  [{ script: { command: ['bash', './1'] }, cwd: '../m' }, 'bash ./1'],
])('it says how to run the script of %j, and that works', async (keys, command) => {
  const files = { 'cases/a.case.yaml': { cases: [{ name: 'a', ...keys }] }, 'm/1': '#!/bin/sh\necho migrated\n' };
  const { stdout, stderr } = await typed(`${command}\n`, { args: [], files });
  expect(stderr).toContain(`To run the script: ${command}\n`);
  expect(stdout).toContain('migrated');
});

test('it names the cases among which to choose', async () => {
  expect(await typed('', { args: [] })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/2 match.*\n.*: twice\n.*: other/),
  });
});

const RC = `export PATH=$HOME/bin:$PATH KUBECONFIG=$HOME/config HELM_NAMESPACE=prod MINE=kept
kubectl completion
helm() { "$HOME/bin/kubectl"; }
alias kubectl="$HOME/bin/kubectl"
`;
const HOOK = 'PATH=$HOME/bin:$PATH; export KUBECONFIG=$HOME/config';
const RC_FILES = {
  'bin/kubectl': '#!/bin/sh\ntouch "$HOME/reached"\n',
  '.bashrc': `${RC}PROMPT_COMMAND='${HOOK};'`,
  '.shrc': RC,
};

test.each(['bash', 'sh'])("%s reads the user's rc file, which cannot take kubectl or helm elsewhere", async (shell) => {
  const input = 'echo "$MINE ${HELM_NAMESPACE-none}"\nkubectl get cm parent -o name\nhelm list -q\n';
  const { stdout, stderr, folder } = await typed(input, { shell, files: RC_FILES });
  expect(stdout).toBe('kept none\nconfigmap/parent\n');
  expect(stderr).toMatch(/^\(seatrial\) /m);
  expect(fs.existsSync(`${folder}/reached`)).toBe(false);
});

test('a shell that cannot be guarded gives way to bash', async () => {
  const { stdout, stderr } = await typed('echo "${BASH_VERSION:+bash}"\n', { shell: '/bin/tcsh' });
  expect([stdout, stderr]).toEqual(['bash\n', expect.stringContaining('this is bash, since')]);
});

needs('bwrap')('the network', () => {
  test('is cut off, and where it cannot be, the shell says so', async () => {
    const server = net.createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');
    const input = `(: </dev/tcp/127.0.0.1/${server.address().port}) && echo open || echo cut\n`;
    const broken = project({ bwrap: '#!/bin/sh\nexit 1\n' }).folder;
    const [cut, open] = await Promise.all([
      typed(input),
      typed(input, { env: { PATH: `${broken}:${process.env.PATH}` } }),
    ]);
    expect([cut.stdout, cut.stderr]).toEqual(['cut\n', expect.stringContaining('has no network')]);
    expect([open.stdout, open.stderr]).toEqual(['open\n', expect.stringContaining('The network is OPEN')]);
  });
});
