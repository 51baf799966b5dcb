import { expect, test } from 'vitest';
import { project } from '../../../project.ts';

const CASES = `script: ./my script
state: [my fleet.yml]
cases:
  - &first
    name: café <v>
    each: [{v: 7.1}, {v: false}]
    env: {V: is <v>}
    state: [my fleet.yml, {release: t/b, values: <v>}]
    expect:
      stdout: is <v> 日本
      objects: {hr/t/b: {$.spec.values: <v>}}
  - <<: *first
    name: again
`;
const FLEET = 'metadata: {namespace: t, name: a}\nspec: {values: 日本}\n';
const SCRIPT = '#!/bin/sh\necho "$V" "$(kubectl get hr a -n t -o jsonpath={.spec.values})"';
const run = (cases, fleet = FLEET) =>
  project({ 'x.case.yml': cases, 'my fleet.yml': fleet, 'my script': SCRIPT }).seatrial(['run', '.']);

test.each([
  ['clean', (text) => text],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a byte-order mark', (text) => `\uFEFF${text}`],
  ['comments and empty documents', (text) => `# note\n---\n---\n${text}---\n`],
])('files with %s give the same result', async (_, save) => {
  const { stdout } = await run(save(CASES), save(FLEET));
  expect(stdout).toBe('1..4\nok 1 café 7.1\nok 2 café false\nok 3 again [v=7.1]\nok 4 again [v=false]\n');
});

test('only a typed list gives its items their kind', async () => {
  expect((await run(CASES, `kind: list\nitems:\n- ${FLEET.replace('\n', '\n  ')}`)).exitCode).toBe(0);
});

test('a state may be concatenated JSON', async () => {
  const release = (name) => JSON.stringify({ metadata: { namespace: 't', name }, spec: { values: '日本' } });
  expect((await run(CASES, release('z') + release('a'))).exitCode).toBe(0);
});

test.each([
  [CASES.replace('stdout', 'stdot'), FLEET, 'x.case.yml:10: expect.stdot is an unknown key'],
  [CASES.replace('script:', 'scrip:'), FLEET, 'x.case.yml:1: scrip is an unknown key'],
  [CASES.replace(/each: .*/, 'each: []'), FLEET, 'x.case.yml:6: each is a table with no rows'],
  [CASES.replace('{v: false}', '{v: 1, w: 2}'), FLEET, 'x.case.yml:6: no <w> in the case'],
  [CASES.replace('    env:', '    expect: {exit: 1}\n    env:'), FLEET, /x\.case\.yml:10: .*expect/],
  [CASES.replace('name: again', 'name: café <v>'), FLEET, 'also named "café 7.1"'],
  [CASES.replace('values: <v>}]', 'value: <v>}]'), FLEET, 'state[1].value is an unknown key'],
  [CASES.replace('    env:', '    timeout: "30"\n    env:'), FLEET, 'not "30"; remove the quotes'],
  ['cases: []', FLEET, 'x.case.yml:1: cases is an empty list'],
  ['version: 2\ncases: [{name: a}]', FLEET, 'x.case.yml:1: version'],
  ['', FLEET, 'has no cases'],
  [CASES, '', 'my fleet.yml: the file is empty'],
  [CASES, 'a: 1\nb: c: d', 'my fleet.yml:2: '],
  [CASES, 'metadata:\n\tname: a', /my fleet.yml:2: .*not tabs/],
  [CASES, '{\n// note\n"items": []}', 'JSON has no comments'],
  [CASES, '{apiVersion: helm.toolkit.fluxcd.io/v2, kind: helmrelease, metadata: {name: a}}', 'not "helmrelease"'],
  [CASES, 'spec: {}', 'document 1: metadata.name is missing'],
  [CASES, 'metadata: {name: a, labels: {v: 7}}', 'v must be text, not 7'],
  [CASES, Buffer.from(`\uFEFF${FLEET}`, 'utf16le'), 'save it as UTF-8'],
])('bad input %# is exit 2, with its place and cause', async (cases, fleet, message) => {
  const { exitCode, stderr } = await run(cases, fleet);
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
});

test('a no-break space that YAML would take into a value is named, in a case file and in seatrial.yaml', async () => {
  const { stderr } = await project({
    'seatrial.yaml': 'env:\n  A: b\ntools:\n  - bash\n  - \u00a0jq\n',
    'a.case.yaml':
      'cases:\n- name: a\n  script: {inline: echo b}\n  expect:\n    stdout:\n      excludes:\n      - \u00a0b\n',
  }).seatrial(['run', 'a.case.yaml']);
  expect(stderr).toContain('seatrial.yaml:5: a no-break space');
  expect(stderr).toContain('a.case.yaml:7: a no-break space');
});
