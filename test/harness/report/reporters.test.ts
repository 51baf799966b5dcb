import fs from 'node:fs';
import { execa } from 'execa';
import { Parser } from 'tap-parser';
import { describe, expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { CLI, project } from '../../project.ts';
import { asBats, asCases, realBats } from '../commands/run/twin-suites.ts';

/** Each name, and how it reads where it cannot be carried as it is. */
const NAMES = [
  ['issue #4 # of many'],
  ['fails # TODO later'],
  ['x # skip it'],
  ['a \\# b \\\\ c \\d'],
  [`<a href="x">&amp; ]]> 'é' 🚢`],
  ['two\nok 9 lines', { tap: 'two\\nok 9 lines' }],
  ['\x1b[31mred\x1b[0m \x07\r', { tap: '\\x1b[31mred\\x1b[0m \\x07\\x0d', xml: '\\x1b[31mred\\x1b[0m \\x07\\x0d' }],
  ['a\u2028b\uffff', { tap: 'a\\u2028b\\uffff', xml: 'a\\u2028b\\uffff' }],
  ['opens {', { tap: 'opens \\x7b' }],
];
const NOISE = String.raw`printf '  <b> & ]]>\nok 99 forged\nBail out!\n  ...\n\033[31m\001\000\377\r\n'`;
const OUTCOMES = { passed: { script: NOISE }, failed: { script: `${NOISE}; false` }, skipped: { skip: 'why <&>\n#' } };
const LOUD = ['--print-output-on-failure', '--show-output-of-passing-tests'];
const EXPECTED = Object.keys(OUTCOMES)
  .sort()
  .flatMap((status) => NAMES.map(([name, shown]) => ({ status, name, ...shown })));

function hostile() {
  const files = Object.entries(OUTCOMES).map(([status, keys]) => [
    `cases/${status}.case.yaml`,
    JSON.stringify(asCases(NAMES.map(([name]) => ({ name, ...keys })))).replace('\u2028b\uffff', '\\u2028b\\uffff'),
  ]);
  return project({
    ...Object.fromEntries(files),
    'cases/z.bats': `@test "bats # TODO <x>" {\n echo Subtest: x; ${NOISE}; false\n}`,
  });
}

test.each(['tap', 'tap13'])('tap-parser reads %s as it was meant', async (format) => {
  const { stdout } = await hostile().seatrial(['run', '-F', format, ...LOUD]);
  const events = Parser.parse(stdout, { strict: true });
  const of = (kind) => events.filter(([event]) => event === kind).map(([, value]) => value);
  const read = of('assert').map(({ ok, skip, todo, name }) => ({
    status: todo ? 'todo' : skip ? 'skipped' : ok ? 'passed' : 'failed',
    name,
  }));
  expect(read).toEqual([
    ...EXPECTED.map(({ status, name, tap = name }) => ({ status, name: tap })),
    { status: 'failed', name: 'bats # TODO <x>' },
  ]);
  expect([...of('extra'), ...of('child'), ...of('bailout')]).toEqual([]);
  expect(of('complete')[0]).toMatchObject({ count: read.length, plan: { end: read.length } });
  expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  if (format === 'tap13') expect(of('assert')[0].diag.message).toContain('\n  ok 99 forged\n');
});

needs('xmllint')('JUnit', () => {
  const query = async (xml, path) =>
    (await execa('xmllint', ['--xpath', `string(${path})`, '-'], { input: xml })).stdout;

  test('xmllint reads it as it was meant', async () => {
    const { stdout } = await hostile().seatrial(['run', '-F', 'junit', ...LOUD]);
    for (const [i, { status, name, xml = name }] of EXPECTED.entries()) {
      const node = `(//testcase)[${i + 1}]`;
      const read = await query(stdout, `concat(count(${node}/failure), count(${node}/skipped), ${node}/@name)`);
      expect(read).toBe(`${Number(status === 'failed')}${Number(status === 'skipped')}${xml}`);
    }
    expect(await query(stdout, '//system-out')).toContain('<b> & ]]>\n');
    expect(await query(stdout, 'concat(/*/@tests, " ", /*/@failures, " ", count(//testsuite))')).toBe('28 10 4');
  });

  test('what fails the run is a failure in it', async () => {
    const { stdout } = await hostile().seatrial(['run', '-F', 'junit', '-f', 'nothing']);
    expect(await query(stdout, '//failure')).toContain('no test matches');
  });
});

describe('a small suite', () => {
  const tests = [{ name: 'passes' }, { name: 'fails: 100%, sadly', fails: true }, { name: 'waits', skip: 'not yet' }];
  const small = () =>
    project({
      'test/a.bats': asBats(tests),
      'cases/a.case.yaml': `cases:\n${asCases(tests)
        .cases.map((one) => `  - ${JSON.stringify(one)}\n`)
        .join('')}`,
    });

  test.each(['tap', 'tap13', 'junit', 'pretty'])(
    "--report-formatter %s writes the file that bats does, beside stdout's format",
    async (format) => {
      const { seatrial, folder, read } = small();
      fs.mkdirSync(`${folder}/theirs`);
      await realBats(['--report-formatter', format, '-o', 'theirs', 'test'], folder, { env: { TERM: 'dumb' } });
      const { stdout } = await seatrial(['run', '--report-formatter', format, '-o', 'ours']);
      const [file] = fs.readdirSync(`${folder}/theirs`);
      const timeless = (text) => text.replace(/time="[\d.]+"/g, '');
      expect(timeless(read(`ours/${file}`))).toBe(timeless((await seatrial(['run', '-F', format])).stdout));
      expect(stdout).toMatch(/^1\.\.3\nok 1 passes\n/);
    },
  );

  test('pretty, with the last format given winning', async () => {
    const { stdout } = await small().seatrial(['run', '-F', 'json', '-p', '--negative-filter', 'fails']);
    expect(stdout).toBe(
      'cases/a.case.yaml\n ✓ passes\n - waits (skipped: not yet)\n\n2 tests, 0 failures, 1 skipped\n',
    );
  });

  test('in GitHub Actions, each failure is annotated at its line, and stdout keeps its format', async () => {
    const { seatrial, folder } = small();
    const env = { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: folder };
    const { stdout, stderr } = await seatrial(['run', '-F', 'json', '.', '../test'], { env, cwd: `${folder}/cases` });
    expect(JSON.parse(stdout).cases).toHaveLength(6);
    expect(stderr.split('\n')).toEqual([
      expect.stringMatching(/^::error file=cases\/a.case.yaml,line=3,title=fails%3A 100%25%2C sadly::.+%0A/),
      expect.stringMatching(/^::error file=test\/a.bats,line=6,title=fails%3A 100%25%2C sadly::.+%0A/),
      '',
    ]);
  });

  needs('script')('on a terminal', () => {
    async function onTerminal(env) {
      const words = [process.execPath, CLI, 'run'];
      const args =
        process.platform === 'darwin' ? ['-q', '/dev/null', ...words] : ['-qc', words.join(' '), '/dev/null'];
      const options = { cwd: small().folder, reject: false, env: { CI: '', NO_COLOR: '', TERM: 'xterm', ...env } };
      return (await execa('script', args, options)).stdout;
    }

    test('it is pretty and coloured, with a progress bar', async () => {
      const screen = await onTerminal({});
      expect(screen).toContain('\x1b[32m✓ passes\x1b[39m');
      expect(screen).toContain('] 1/3');
    });

    test('NO_COLOR takes the colours away, and CI makes it TAP', async () => {
      expect(await onTerminal({ NO_COLOR: '1' })).toContain(' ✓ passes\r\n');
      expect(await onTerminal({ CI: 'true' })).toContain('ok 1 passes');
    });
  });
});
