import fs from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../../../project.ts';
import { asCases, planAndResults } from './twin-suites.ts';

const suite = (tests) => project({ 'cases/a.case.yaml': asCases(tests) });

test('cases run side by side, and are reported in their order', async () => {
  const { seatrial, write, folder } = project();
  const tests = [
    { name: 'waits for the last', script: `until [ -e '${folder}/done' ]; do /bin/sleep 0.02; done` },
    { name: 'fails', fails: true },
    { name: 'last', script: `touch '${folder}/done'` },
  ];
  write('cases/a.case.yaml', asCases(tests));
  const lines = ['1..3', 'ok 1 waits for the last', 'not ok 2 fails', 'ok 3 last'];
  expect(planAndResults(await seatrial(['run', '-j', '3']))).toEqual(lines);
});

test('--abort reports the same whatever -j is, and starts nothing after the failure', async () => {
  const { seatrial, write, folder } = project({ 'cases/z.bats': '@test "late" { touch late; }' });
  const tests = [
    { name: 'slow failure', script: '/bin/sleep 0.2; false' },
    { name: 'quick failure', fails: true },
    { name: 'late', script: `touch '${folder}/late'` },
  ];
  write('cases/a.case.yaml', asCases(tests));
  const [one, two] = [await seatrial(['run', '--abort', '-j1']), await seatrial(['run', '--abort', '-j2'])];
  expect(planAndResults(one)).toEqual(['1..4', 'not ok 1 slow failure']);
  expect(one.stdout).toContain('# 3 of 4 tests did not run (--abort)');
  expect(two.stdout).toBe(one.stdout);
  expect(fs.existsSync(`${folder}/late`)).toBe(false);
});

test('-F json names each case, its place and its outcome', async () => {
  const { seatrial } = project({
    'cases/a.case.yaml': `script: {inline: 'true'}
cases:
  - name: passes
  - name: fails
    expect: {exit: 3}
  - {name: waits, skip: no controller}
`,
  });
  const { stdout, exitCode } = await seatrial(['run', '-F', 'json']);
  const common = { file: 'cases/a.case.yaml', durationMs: expect.any(Number) };
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toEqual({
    version: 1,
    command: 'run',
    planned: 3,
    errors: [],
    cases: [
      { ...common, name: 'passes', status: 'passed', line: 3 },
      { ...common, name: 'fails', status: 'failed', line: 4, message: expect.stringContaining('a.case.yaml:5') },
      { ...common, name: 'waits', status: 'skipped', line: 6, reason: 'no controller' },
    ],
  });
});

test('a case that cannot be run as written makes it exit 2, and the others still run', async () => {
  const { seatrial } = project({
    'cases/a.case.yaml': {
      cases: [
        { name: 'lost', script: 'nowhere' },
        { name: 'fine', script: { inline: 'true' } },
      ],
    },
  });
  const run = await seatrial(['run']);
  expect([run.exitCode, ...planAndResults(run)]).toEqual([2, '1..2', 'not ok 1 lost', 'ok 2 fine']);
});

test('what a script printed is shown only where it is asked for', async () => {
  const { seatrial } = suite([
    { name: 'passes', script: 'echo from-pass' },
    { name: 'fails', script: 'echo from-failure; false' },
  ]);
  const shown = async (...flags) => (await seatrial(['run', ...flags])).stdout.match(/(?<=^# +)from-\w+/gm);
  expect(await shown()).toBeNull();
  expect(await shown('--print-output-on-failure')).toEqual(['from-failure']);
  expect(await shown('--show-output-of-passing-tests')).toEqual(['from-pass']);
});

test('--no-tempdir-cleanup keeps the folders of a passing case, and says where', async () => {
  const { seatrial, folder } = suite([{ name: 'writes', script: 'echo kept > file' }]);
  const { stderr } = await seatrial(['run', '--no-tempdir-cleanup'], { env: { TMPDIR: folder } });
  const [, kept] = /^seatrial: writes: its folders are kept in (.*)\n$/.exec(stderr);
  expect(fs.readFileSync(`${kept}/work/file`, 'utf8')).toBe('kept\n');
});

test('a note that many passing cases share is told once', async () => {
  const { seatrial, write, folder } = suite(['one', 'two', 'three'].map((name) => ({ name, shell: 'bash' })));
  write('bin/bwrap', '#!/bin/sh\nexit 1');
  const { exitCode, stderr } = await seatrial(['run'], { env: { PATH: `${folder}/bin:${process.env.PATH}` } });
  expect([exitCode, stderr]).toEqual([0, expect.stringMatching(/^seatrial: one \(and 2 more\): .*bubblewrap.*\n$/)]);
});

test("the command line's choices replace a case's, and a matrix shrinks to one case", async () => {
  const { seatrial } = suite([
    { name: 'is helm 3', script: 'helm version --short | grep ^v3', helmVersion: 4, shell: ['dash', 'busybox'] },
  ]);
  const run = await seatrial(['run', '--helm-version', '3', '--shell', 'bash']);
  expect(planAndResults(run)).toEqual(['1..1', 'ok 1 is helm 3']);
});

test("a failure's command runs that case alone, in the same way", async () => {
  const name = 'a (b) [c] {1} $d ^e|f \\ g.*+?';
  const { seatrial } = suite([{ name, fails: true }, { name: `${name} too` }]);
  const { stdout } = await seatrial(['run', '--helm-version', '3']);
  const [, filter] = /run it alone: seatrial run --helm-version 3 cases\/a.case.yaml -f '(.*)'/.exec(stdout);
  expect(planAndResults(await seatrial(['run', '-f', filter]))).toEqual(['1..1', `not ok 1 ${name}`]);
});
