import fs from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { needs } from '../../../needs.ts';
import { project } from '../../../project.ts';

const map = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const STATE = { items: [map('a'), map('b'), { release: 'apps/x' }, { release: 'apps/y' }] };
/** It fails unless the files are as the user left them, and then spoils them in every way. */
const SPOIL = `
[ "$(cat notes data/*/file inner/file)" = "$(printf 'mine\\nmine\\nmine')" ] || { echo spoilt >&2; exit 9; }
echo lost >notes; echo lost >>inner/file; chmod 600 s.json; touch made data/made
for each in */*/; do rm -rf "$each"*; done`;
const DELETE = 'kubectl delete cm a --ignore-not-found';
const script = (...lines) => `#!/usr/bin/env bash\nset -eu\n${lines.join('\n')}\n`;

function tree(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => !name.startsWith('.seatrial'));
  return names.sort().map((name) => {
    const stats = fs.lstatSync(path.join(folder, name));
    return [name, stats.mode, stats.isFile() && fs.readFileSync(path.join(folder, name), 'latin1')];
  });
}

/** Runs a command, and checks that it leaves the project as it was. */
async function spared(files, args, prepare = () => {}) {
  const made = project({ 's.json': STATE, notes: 'mine\n', 'data/deep/file': 'mine\n', ...files });
  fs.symlinkSync(`${made.folder}/data/deep`, `${made.folder}/inner`);
  prepare(made);
  const before = tree(made.folder);
  const result = await made.seatrial(
    args.map((arg) => arg.replace('$PWD', made.folder)),
    { all: true },
  );
  expect(tree(made.folder)).toEqual(before);
  return { ...result, folder: made.folder };
}

const PROBE = ['probe', '--only', 'empty,noise,names', '-F', 'json', '-j', '2'];
const caseOf = (keys) => ({
  cases: [{ name: 'a', state: '../s.json', expect: { objects: { 'cm/default/a': 'absent' } }, ...keys }],
});

test.each([
  ['the working folder', script(SPOIL, DELETE), ['--', 'm/1']],
  ['its own folder', script('cd "$(dirname "$0")/.."', SPOIL, DELETE), ['--', '$PWD/m/1']],
  ['an argument', script('cd "${1#--in=}"', SPOIL, DELETE), ['--', 'm/1', '--in=$PWD']],
  ['a variable', script('cd "$IN"', SPOIL, DELETE), ['--env', 'IN=$PWD', '--', 'm/1']],
])('each run of probe reads the files as they were, and leaves them: through %s', async (_, text, args) => {
  const { stdout, exitCode } = await spared({ 'm/1': text }, [...PROBE, '--state', 's.json', ...args]);
  expect(JSON.parse(stdout)).toMatchObject({ findings: [], inconclusive: [] });
  expect([exitCode, Object.values(JSON.parse(stdout).tried).some((count) => count > 0)]).toEqual([0, true]);
});

test.each([
  ['a cwd', { cwd: '..' }, ''],
  ['a script that climbs', {}, 'here=${0%/*}; cd "$here/.."'],
])('probe and mutate leave the files of a case with %s', async (_, keys, start) => {
  const files = { 'm/1': script(start, SPOIL, DELETE), 'cases/a.case.yaml': caseOf({ script: '../m/1', ...keys }) };
  expect(JSON.parse((await spared(files, PROBE)).stdout)).toMatchObject({ findings: [], inconclusive: [] });
  const { stdout } = await spared(files, ['mutate', '-F', 'json']);
  const { mutants } = JSON.parse(stdout);
  expect(mutants.find(({ mutator, diff }) => mutator === 'delete-write' && diff.includes('kubectl')).status).toBe(
    'killed',
  );
  expect(mutants.some(({ status }) => status === 'survived')).toBe(true);
});

test('an earlier attempt of a probed case leaves them', async () => {
  const attempts = [{ script: { inline: 'echo lost >notes' } }, { script: '../m/1' }];
  const files = { 'm/1': script(DELETE), 'cases/a.case.yaml': caseOf({ cwd: '..', attempts }) };
  expect((await spared(files, PROBE)).exitCode).toBe(0);
});

test('draft leaves them', async () => {
  const text = script(SPOIL, 'kubectl get cm wanted >/dev/null', 'kubectl label cm wanted a=b');
  expect((await spared({ 'm/1': text }, ['draft', '--', 'm/1'])).stdout).toContain('name: wanted');
});

test('init leaves them', async () => {
  const { seatrial, read } = project({
    'migrations/1.sh': 'echo lost >table\nkubectl create cm a',
    'migrations/table': 'mine',
  });
  expect((await seatrial(['init', 'migrations/1.sh'])).stdout).toContain('The case passes');
  expect(read('migrations/table')).toBe('mine');
});

test('the edited script of a red proof leaves them', async () => {
  const red = [{ name: 'r', replace: DELETE, with: 'echo lost >"${0%/*}/../data/deep/file"' }];
  const files = { 'm/1': script(DELETE), 'cases/a.case.yaml': caseOf({ script: '../m/1', red }) };
  expect((await spared(files, ['run'])).stdout).toContain('\nok 1 a');
});

test('a search for culprits runs on copies, and still knows the error', async () => {
  const text = script('cd "$(dirname "$0")"; echo run >>runs', '! kubectl get hr -A -o name | grep -q /y || ./missing');
  const { seatrial, read } = project({ 's.json': STATE, 'm/1': text });
  const { stdout } = await seatrial(['rehearse', 'm', '--from', '1', '--state', 's.json', '-F', 'json']);
  expect(stdout).toMatch(/HelmRelease\/apps\/y: exit 127/);
  expect(stdout).not.toMatch(/seatrial-\d/);
  expect(read('m/runs')).toBe('run\n');
});

test('a script that writes its own path to the cluster raises no alarm', async () => {
  const text = script('cd "$(dirname "$0")"', 'kubectl annotate cm a --overwrite by="$PWD"');
  const args = ['probe', '--only', 'rerun,fault,kill', '-j', '3', '--state', 's.json', '--', 'm/1'];
  expect((await spared({ 'm/1': text }, args)).exitCode).toBe(0);
});

test('files past those that each run copies are read, and left, too', async () => {
  const many = Object.fromEntries(Array.from({ length: 1200 }, (_, i) => [`v${i % 30}/w/${i}`, 'mine']));
  const text = script('set -- v*/w/*; [ $# = 1200 ]', 'for each; do echo lost >"$each"; done', DELETE);
  expect((await spared({ ...many, 'm/1': text }, [...PROBE, '--state', 's.json', '--', 'm/1'])).exitCode).toBe(0);
});

needs('git')('git', () => {
  test("reads the history, and adds nothing to the user's", async () => {
    const git = 'git -c user.name=a -c user.email=a@example.com';
    // Another run's commit would show, as would its lock.
    const ALONE = '[ "$(git rev-list --count HEAD)" -le 3 ]';
    const text = script(
      'git log --format=%s | grep -q first',
      `echo $$ >>notes; ${git} commit -qam more`,
      ALONE,
      DELETE,
    );
    const commit = ({ folder }) =>
      execaSync('sh', ['-c', `git init -q && git add . && ${git} commit -qm first`], { cwd: folder });
    const args = ['probe', '--only', 'rerun,fault,kill', '-j', '4', '--state', 's.json', '--', 'm/1'];
    expect((await spared({ 'm/1': text }, args, commit)).exitCode).toBe(0);
  });
});
