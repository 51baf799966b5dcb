import { expect, test } from 'vitest';
import { project } from '../../../project.ts';

const cases = (keys = {}) => ({ cases: [{ name: 'x', script: { inline: 'true' }, ...keys }] });

test('names the files that look like tests and are passed over, and no other', async () => {
  const named = { 'a.cases.yaml': '', 'b.case.json': '', 'c.BATS': '', 'd.yaml': 'cases: []', 'e.sh': '@test "t" {' };
  const others = { 'ok.case.yaml': cases(), 'state.yaml': 'kind: List', 'f.case.yaml.orig': '', 'lib.sh': '' };
  const { stderr } = await project({ ...named, ...others }).seatrial(['run', '.']);
  expect(stderr.match(/\S+(?= looks like)/g)).toEqual(Object.keys(named));
});

test('says what a run leaves untried', async () => {
  const red = [{ name: 'edit', replace: 'true', with: 'false' }];
  const { seatrial } = project({
    'cases/a.case.yaml': cases({ name: 'row <r>', each: [{ r: 1 }, { r: 2 }], tags: ['fast'], red }),
    'cases/deep/er/b.case.yaml': cases({ skip: 'later' }),
    'none/README': '',
  });
  const filters = ['-f', 'row 2', '--filter-tags', 'fast', '--filter-tags', 'slwo'];
  expect((await seatrial(['run', 'cases', 'none', ...filters])).stderr.trim().split('\n')).toEqual([
    'seatrial: the tests in cases/deep run only with -r',
    'seatrial: there is no test in none',
    'seatrial: no case has the tag slwo',
    'seatrial: the red proof "edit" is not tried, since it runs with "row 1"',
  ]);
  expect((await seatrial(['run', 'cases/deep/er'])).stderr).toContain('every test was skipped');
});

test('nothing runs if the fakes cannot be on PATH', async () => {
  const { seatrial, folder } = project({
    'a.case.yaml': cases(),
    'a.bats': 'bats_load_library seatrial\n@test "t" { seatrial_start; }',
    'co:lon/.keep': '',
  });
  const { exitCode, stdout } = await seatrial(['run', '.'], { env: { TMPDIR: `${folder}/co:lon` } });
  expect([exitCode, stdout.match(/the fakes cannot be put on PATH/g)?.length]).toEqual([2, 2]);
});

test('a .bats file that ends early fails the run, also under a filter', async () => {
  const [kept, lost] = ['@test "kept" { true; }\n', '@test "lost" { false; }\n'];
  const { seatrial } = project({
    'early.bats': `${kept}if true; then return 0; fi\n${lost}`,
    'meant.bats': `${kept}if false; then\n${lost}fi\n: <<'END'\n${lost}END\n`,
  });
  const { exitCode, stdout, stderr } = await seatrial(['run', '.', '--negative-filter', 'slow', '-F', 'json']);
  expect(JSON.parse(stdout).errors).toEqual([expect.stringContaining('early.bats has 2 tests, but bats finds 1')]);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('meant.bats has 3 tests, but bats finds 1\n')]);
});
