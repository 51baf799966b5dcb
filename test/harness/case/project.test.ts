import fs from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { run } from '../../../harness/index.ts';
import { project, ROOT } from '../../project.ts';

const answering = (stdout) => ({ stubs: [{ call: { verb: 'exec' }, reply: { stdout } }] });
const KEYS = {
  migrations: 'm',
  state: 's.yaml',
  stamp: 'configmap/t/v',
  env: { WHO: 'project' },
  ...answering('pong'),
};
const FILES = {
  'seatrial.yaml': KEYS,
  's.yaml': "[{stamp: '1'}, {release: t/db}]",
  'm/1': `#!/bin/bash -e\nreply=$(kubectl exec db -- ping)\n[ "$reply" = pong ]\nkubectl patch cm v -n t -p '{"data":{"version":"2"}}'`,
  'cases/a.case.yaml': { cases: [{ name: 'a', script: '../m/1', expect: { stamp: '2' } }] },
  'a.bats': 'bats_load_library seatrial\n@test "a" {\nseatrial_start\nm/1\n[ "$WHO" = project ]\n}',
};

test.each([
  [['exec', 'm/1']],
  [['run']],
  [['run', 'a.bats']],
  [['probe', '--only=rerun']],
  [['probe', '--only=rerun', '--', 'm/1']],
  [['rehearse']],
  [['rehearse', '--', 'm/1']],
])('a stub in seatrial.yaml answers under %j, and one from --with beats it', async (args) => {
  const { seatrial } = project(FILES);
  const passing = await seatrial(args, { all: true });
  expect(passing.exitCode, passing.all).toBe(0);
  const failing = await seatrial([args[0], '--with', JSON.stringify(answering('no')), ...args.slice(1)]);
  expect(failing.exitCode).not.toBe(0);
});

test('the API reads seatrial.yaml too', async () => {
  expect((await run({ script: 'm/1' }, { folder: project(FILES).folder })).stamp).toBe('2');
});

test('a flag beats --with, which beats a case and its attempts, which beat seatrial.yaml', async () => {
  const env = (value, names) => Object.fromEntries([...names].map((name) => [name, value]));
  const attempts = [{ env: env('attempt', 'ABC'), expect: { stdout: 'flag with attempt case project' } }];
  const { seatrial } = project({
    'seatrial.yaml': { env: env('project', 'ABCDE') },
    'other/with.yaml': { env: env('with', 'AB') },
    'a.case.yaml': {
      cases: [{ name: 'a', script: { inline: 'echo $A $B $C $D $E' }, env: env('case', 'ABCD'), attempts }],
    },
  });
  const { exitCode, stdout } = await seatrial(['run', '.', '--env=A=flag', '--with=other/with.yaml']);
  expect(exitCode, stdout).toBe(0);
});

test("a case's stubs come before the project's, and an empty list drops those", async () => {
  const script = { inline: 'kubectl exec db -- ping; curl x' };
  const stubs = [{ call: { command: 'curl' }, reply: { stdout: '!' } }];
  const cases = [
    { name: 'adds', stubs, expect: { stdout: 'pong!' } },
    { name: 'beats', stubs: [...answering('own').stubs, ...stubs], expect: { stdout: 'own!' } },
    { name: 'drops', stubs: [], script: { inline: 'kubectl exec db -- ping' } },
  ];
  const { stdout } = await project({ ...FILES, 'b.case.yaml': { script, cases } }).seatrial(['run', 'b.case.yaml']);
  expect(stdout).toMatch(/^ok 1 adds\nok 2 beats\nnot ok 3 drops\n.*not modelled/m);
});

test('a reaction of the project acts in a rehearsal, and need not fire in every migration', async () => {
  const reactions = [{ after: { verb: 'wait' }, patch: { status: { phase: 'Up' } } }];
  const { seatrial } = project({
    ...FILES,
    'seatrial.yaml': { ...KEYS, reactions },
    'm/2': `#!/bin/sh -e\nkubectl wait hr/db -n t --for jsonpath={.status.phase}=Up\nkubectl patch cm v -n t -p '{"data":{"version":"3"}}'`,
  });
  expect((await seatrial(['rehearse'])).stdout).toContain('PASS: the upgrade from 1 to 3 completes');
});

test('the file is found from a subfolder of the repository, and never above it', async () => {
  const { seatrial, folder, write } = project({ ...FILES, 'a/b/x': '' });
  const found = async () =>
    (await seatrial(['exec', 'kubectl', 'get', 'hr', '-Aoname'], { cwd: `${folder}/a/b` })).stdout;
  expect(await found()).toBe('');
  write('.git', '');
  expect(await found()).toContain('/db');
  write('a/.git', '');
  expect(await found()).toBe('');
});

test('a saved case is not changed by a project file', async () => {
  const { seatrial, write } = project({ 'x.sh': '#!/bin/sh\n[ -z "$WHO" ]' });
  await seatrial(['exec', '--save-case=saved.case.yaml', './x.sh']);
  write('seatrial.yaml', { env: { WHO: 'project' } });
  expect((await seatrial(['exec', './x.sh'])).exitCode).toBe(1);
  expect((await seatrial(['run', 'saved.case.yaml'])).exitCode).toBe(0);
});

test("--cluster takes the place of the project's state", async () => {
  const { seatrial } = project({ ...FILES, 'prod.yaml': "stamp: '1'" });
  const { clusters } = JSON.parse((await seatrial(['rehearse', '-Fjson', '--cluster', 'prod.yaml'])).stdout);
  expect(clusters).toMatchObject([{ name: 'prod', verdict: 'pass', releases: 0 }]);
});

test.each([
  ['state: s.yaml\nstmap: x', 'seatrial.yaml:2: stmap is an unknown key'],
  ['\nstamp: v', 'seatrial.yaml:2: stamp is written configmap/NAMESPACE/NAME'],
  ['state:\n  - s.yaml\n  - gone.yaml', 'seatrial.yaml:3: gone.yaml: no such file'],
  ['stubs:\n  - call: {verb: exec}\n    reply: {exit: x}', 'seatrial.yaml:3: stubs[0].reply.exit must be'],
  ['env:\n\tA: 1', 'seatrial.yaml:2: '],
  ['- a', 'seatrial.yaml:1: expected keys'],
  ['shell: sh\n---\njq: a', 'seatrial.yaml:3: all the keys belong in one YAML document'],
])('a mistake has its file and line: %j', async (text, message) => {
  const { stderr, exitCode } = await project({ ...FILES, 'seatrial.yaml': text }).seatrial(['exec', 'true']);
  expect([exitCode, stderr]).toEqual([125, expect.stringContaining(message)]);
});

test('--with names a file that is not there', async () => {
  expect((await project().seatrial(['exec', '--with=gone.yaml', 'true'])).stderr).toContain('gone.yaml: no such file');
});

test('the editor schema takes what the loader takes', () => {
  const isValid = new Ajv().compile(JSON.parse(fs.readFileSync(`${ROOT}/dist/project.schema.json`, 'utf8')));
  expect([KEYS, { script: 'x' }, { complete: 'yes' }].map((keys) => isValid(keys))).toEqual([true, false, false]);
});
