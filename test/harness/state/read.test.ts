import { expect, test } from 'vitest';
import { project } from '../../project.ts';

const STAMP = '--stamp=configmap/ops/v';
const STAMPING = 'kubectl create configmap v -n ops --from-literal version=2';

test("the stamp's namespace is there in every command, although no object is in it", async () => {
  const { seatrial } = project({
    'a.case.yaml': { cases: [{ name: 'a', script: 'm/1', stamp: 'configmap/ops/v', expect: { stamp: '2' } }] },
    'm/1': `#!/bin/sh\nkubectl create cm work -n ops --dry-run=client -o yaml | kubectl apply -f -\n${STAMPING} --dry-run=client -o yaml | kubectl apply -f -`,
    'empty.json': { items: [] },
  });
  for (const args of [
    ['run', '.'],
    ['exec', STAMP, 'm/1'],
    ['probe', STAMP, '--only=rerun', '--', 'm/1'],
    ['rehearse', STAMP, '--state=empty.json', '--', 'm/1'],
  ]) {
    const { exitCode, all } = await seatrial(args, { all: true });
    expect(exitCode, all).toBe(0);
  }
});

test.each([
  ['a list', "- {release: t/db, values: {a: 1}}\n- {helm: t/web}\n- {stamp: '3'}"],
  ['documents', "release: t/db\nvalues: {a: 1}\n---\nhelm: t/web\n---\nstamp: '3'"],
  ['items', "items: [{release: t/db, values: {a: 1}}, {helm: t/web}, {stamp: '3'}]"],
])('short forms work in a state file, as %s', async (_, text) => {
  const script =
    'kubectl get hr/db -n t -o jsonpath={.spec.values.a}; helm list -qn t; kubectl get cm/v -n ops -o jsonpath={.data}';
  const { stdout } = await project({ 's.yaml': text }).seatrial(['exec', STAMP, '--state=s.yaml', 'sh', '-c', script]);
  expect(stdout).toBe('1web\n{"version":"3"}');
});

test.each([
  ['- {release: t/db, valeus: {}}', 's.yaml: document 1, item 1: valeus is an unknown key'],
  ["stamp: '3'", 's.yaml: document 1: a stamp in the state needs'],
])('a mistake in a short form is named: %s', async (text, message) => {
  const { stderr } = await project({ 's.yaml': text }).seatrial(['exec', '--state=s.yaml', 'true']);
  expect(stderr).toContain(message);
});

test("exec --save-state keeps a snapshot's header, so a rehearsal on it still passes", async () => {
  const header = { version: 1, context: 'c', takenAt: '2026-01-01T00:00:00Z', types: ['secrets'], served: {} };
  const { seatrial, read } = project({ 's.json': { seatrial: header, items: [] } });
  await seatrial(['exec', '--state=s.json', '--save-state=t.json', 'kubectl', 'create', 'cm', 'c']);
  expect(JSON.parse(read('t.json')).seatrial).toEqual(header);
  const verdict = async (type) =>
    (await seatrial(['rehearse', '--state=t.json', '--', 'kubectl', 'get', type])).exitCode;
  expect([await verdict('secrets'), await verdict('cm')]).toEqual([0, 3]);
});

test('with complete: true a type that the state lacks has no objects, also after the state is saved', async () => {
  const { seatrial } = project({ 's.yaml': 'release: t/db' });
  const command = ['--', 'sh', '-c', 'kubectl get pvc -A; kubectl api-resources; helm list; ! kubectl get widgets'];
  const verdict = async (...flags) => (await seatrial(['rehearse', ...flags, ...command])).exitCode;
  expect(await verdict('--state=s.yaml')).toBe(3);
  expect(await verdict('--state=s.yaml', '--with=complete: true', '--save-state=t.json')).toBe(0);
  expect(await verdict('--state=t.json')).toBe(0);
});
