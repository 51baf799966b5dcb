import { expect, test } from 'vitest';
import { project } from '../../../../project.ts';
import { planAndResults, realBats } from '../twin-suites.ts';

const PASS = '@test "passes" { true; }\n';

test.each([
  ['setup_file fails', { 'a.bats': `setup_file() { false; }\n${PASS}@test "two" { true; }`, 'b.bats': PASS }],
  ['teardown_file fails', { 'a.bats': `teardown_file() { false; }\n${PASS}` }],
  ['setup_suite fails', { 'setup_suite.bash': 'setup_suite() { false; }', 'a.bats': PASS }],
  ['teardown_suite fails', { 'setup_suite.bash': 'setup_suite() { :; }\nteardown_suite() { false; }', 'a.bats': PASS }],
  ['a test has the focus', { 'a.bats': `${PASS}# bats test_tags=bats:focus\n@test "focused" { true; }` }],
  ['a test times out', { 'a.bats': 'BATS_TEST_TIMEOUT=1\n@test "slow" { sleep 30; }' }],
])('it fails as bats does when %s', async (_, files) => {
  const { seatrial, folder } = project(files);
  const [theirs, ours] = [await realBats(['.'], folder), await seatrial(['run', '.'])];
  expect([ours.exitCode, planAndResults(ours)]).toEqual([1, planAndResults(theirs)]);
});
