import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findImage } from '../../../../harness/commands/init/image.ts';
import { outsideCommands } from '../../../../harness/commands/init/outside-commands.ts';
import { stampOfText } from '../../../../harness/commands/init/stamp.ts';
import { fileScript } from '../../../../harness/edits/shell/shell-script.ts';
import { Tree } from '../../../../harness/edits/shell/syntax.ts';
import { project } from '../../../project.ts';

const STAMP = `kubectl patch cm schema -n ops --type merge -p '{"data":{"version":"11"}}'`;

test('it finds the newest migration and what that needs, runs no outside program, and writes a case that can fail', async () => {
  const mock = '#!/bin/sh\ntouch "$(dirname "$0")/../reached"\n';
  const script = `#!/usr/bin/env bash\nset -eu\n. "$(dirname "$0")/lib.sh"\ntool=vault\n$tool status\nnotify "$HOOK_URL"\n`;
  const { folder, seatrial, read, write } = project({
    'bin/curl': mock,
    'bin/vault': mock,
    'examples/migration/1': '#!/bin/sh\nkubectl get cm\n',
    'ops/migrations/9': '#!/bin/bash\ntimeout 5 psql -c x\n',
    'ops/migrations/10': `${script}${STAMP}\n`,
    'ops/migrations/10.orig': '#!/bin/bash\n',
    'ops/migrations/lib.sh': 'notify() { curl "$1"; }\n',
  });
  const options = { env: { PATH: `${folder}/bin:${process.env.PATH}` } };
  expect(await seatrial(['init'], options)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/The case passes.*npx seatrial run -x cases\/10.case.yaml/s),
  });
  expect(read('seatrial.yaml')).toMatch(
    /^# yaml-language-server: .*project.schema.json\n.*# psql, first called at ops\/migrations\/9:2\n/s,
  );
  expect(parse(read('seatrial.yaml'))).toMatchObject({
    migrations: 'ops/migrations',
    stamp: 'configmap/ops/schema',
    controllers: 'all',
    env: { HOOK_URL: 'example' },
    stubs: ['curl', 'psql', 'vault'].map((command) => ({ call: { command } })),
  });
  expect(read('seatrial.yaml')).toMatch(/seatrial snapshot --save-state snapshot.json\n# state: snapshot.json\n/);
  // A stub that is not filled in yet must not pass for the real program.
  expect(await seatrial(['exec', 'curl', 'x'], options)).toMatchObject({ exitCode: 125 });
  write('ops/migrations/10', script);
  expect((await seatrial(['run'], options)).exitCode).toBe(1);
  expect(fs.existsSync(`${folder}/reached`)).toBe(false);
});

test('the first case shows the migration at work on a draft, and fails when that work is wrong', async () => {
  const script = (replicas) => `#!/usr/bin/env bash
set -eu
for release in $(kubectl get hr -n apps -l tier=db -o name); do
  kubectl patch -n apps "$release" --type merge -p '{"spec":{"values":{"replicas":${replicas}}}}'
  kubectl annotate -n apps "$release" "day=$(date +%F)"
  notify "$release"
done
${STAMP}
`;
  const { seatrial, read, write } = project({ 'migrations/10': script(2) });
  expect(await seatrial(['init'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('The case passes, on 2 drafted objects'),
  });
  const { stubs, cases } = parse(read('cases/10.case.yaml'));
  const checks = { '$.spec.values.replicas': 2, '$.metadata.annotations.day': { present: true } };
  expect(Object.values(cases[0].expect.objects)).toEqual([checks, checks]);
  expect(stubs).toMatchObject([{ call: { command: 'notify' } }]);
  write('migrations/10', script(3));
  expect(await seatrial(['run'])).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('replicas') });
});

test('it overwrites nothing, and puts into the case what an existing seatrial.yaml lacks', async () => {
  const { seatrial, read, write } = project({ 'seatrial.yaml': '# mine\n', 'migrations/10.sh': `${STAMP}\n` });
  expect((await seatrial(['init'])).exitCode).toBe(0);
  expect(parse(read('cases/10.case.yaml'))).toMatchObject({
    script: { command: ['bash', './10.sh'] },
    stamp: 'configmap/ops/schema',
    cases: [{ expect: { stamp: '11' } }],
  });
  write('cases/10.case.yaml', '# mine too\n');
  expect((await seatrial(['init'])).stdout).toContain('nothing is written');
  expect([read('seatrial.yaml'), read('cases/10.case.yaml')]).toEqual(['# mine\n', '# mine too\n']);
});

test('it does not say that `migrations` is not set when it has left seatrial.yaml alone', async () => {
  const { seatrial } = project({ 'seatrial.yaml': 'migrations: m\n', 'm/1': '#!/bin/sh\n', 'hook.sh': `${STAMP}\n` });
  const { stdout } = await seatrial(['init', 'hook.sh']);
  expect(stdout).toContain('Left seatrial.yaml as it is.');
  expect(stdout).not.toContain('is not set');
});

test('it runs no numbered script that does not look like a migration', async () => {
  const { seatrial, folder } = project({ 'setup/1-cluster.sh': '#!/bin/sh\nkubectl get nodes\n' });
  expect(await seatrial(['init'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('or name the migrations'),
  });
  expect(fs.readdirSync(folder)).toEqual(['setup']);
});

test.each([
  ['#!/bin/sh\r\ntrue\r\n', 1, /does not pass yet: .*CRLF/],
  ['#!/bin/sh\necho no good >&2; exit 4\n', 0, /the script fails, and the case expects that: no good/],
])('it says what is wrong with %j', async (script, exitCode, said) => {
  expect(await project({ 'hook.sh': script }).seatrial(['init', 'hook.sh'])).toMatchObject({
    exitCode,
    stdout: expect.stringMatching(said),
  });
});

test.each([
  ['FROM golang:1-alpine AS build\nFROM debian:12\nCOPY m /m', 'dash', '/m'],
  [
    'ARG BASE=alpine:3\nFROM golang:1-bookworm AS build\nFROM ${BASE}\nWORKDIR /app\nCOPY --chmod=755 m/* ./',
    'busybox',
    '/app',
  ],
  ['FROM example/base\nRUN microdnf install jq\nCOPY ["m/1", "/hooks/"]', 'bash', '/hooks/1'],
  ['FROM example/base\nCOPY m /m', undefined, '/m'],
])('the image of %j', (text, shell, target) => {
  const { folder } = project({ 'm/1': '', Containerfile: text, 'web/Dockerfile': 'FROM ubuntu\nCOPY . /' });
  const image = findImage([`${folder}/web/Dockerfile`, `${folder}/Containerfile`], `${folder}/m/1`);
  expect([image.shell, Object.keys(image.copies)]).toEqual([shell, [target]]);
});

test('outside commands are found behind wrappers, and functions, builtins and filters are none', () => {
  const text =
    'f() { cd /; }; f; x=$(aws s3 ls | yq . | sed 1d); env A=1 xargs -n 1 flux; command -v git; "${TOOL:-velero}" x; /usr/bin/ssh; ./2';
  expect(outsideCommands([fileScript('a', text)]).map(({ name }) => name)).toEqual([
    '/usr/bin/ssh',
    'aws',
    'flux',
    'velero',
  ]);
});

test("a stamp that only the runner reads is found in the runner's text", () => {
  const text = `NS=\${NS:-ops}; CM=schema\nkubectl get cm other -n x\nv=$(kubectl -n "$NS" get configmap "$CM" -o jsonpath='{.data.version}')`;
  expect(stampOfText([new Tree(text)])).toEqual({ reference: 'configmap/ops/schema' });
});
