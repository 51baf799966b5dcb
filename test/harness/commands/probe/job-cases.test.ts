import fs from 'node:fs';
import { expect, test } from 'vitest';
import { needs } from '../../../needs.ts';
import { project } from '../../../project.ts';

const KEEP = 'for claim in $(kubectl get pvc -l tier=cache -o name); do kubectl annotate "$claim" keep=yes; done';

function job(name, container, hook = 'pre-upgrade', pod = {}) {
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, annotations: { 'helm.sh/hook': hook } },
    spec: {
      template: { spec: { containers: [{ name: 'main', image: 'example.com/kubectl:1', ...container }], ...pod } },
    },
  };
}

async function probed(files, ...args) {
  const scratch = project(files);
  const { stdout, stderr, exitCode } = await scratch.seatrial(['probe', '-F', 'json', '--only', 'fault', ...args]);
  return { ...scratch, exitCode, stderr, ...(stdout && JSON.parse(stdout)) };
}

test('a case that names a Job and no state gets a draft, and one with a state keeps it', async () => {
  const files = (keys) => ({
    'job.yaml': job('keep', { command: ['sh', '-c', KEEP] }),
    'a.case.yaml': { cases: [{ name: 'a', script: { manifest: 'job.yaml' }, ...keys }] },
  });
  expect(await probed(files({}), 'a.case.yaml')).toMatchObject({ exitCode: 1, reach: [{ writes: { ran: 1 } }] });
  expect(await probed(files({ state: [] }), 'a.case.yaml')).toMatchObject({ exitCode: 3, findings: [] });
});

test('a manifest with nothing to probe is bad usage', async () => {
  const { exitCode, stderr } = await probed({ 'job.yaml': job('db', { command: ['rake', 'migrate'] }) }, 'job.yaml');
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringMatching(/Job\/db, container main is not probed[^]*no Job to probe/),
  ]);
});

needs('bwrap')("a manifest's Job", () => {
  const scripts = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'scripts' },
    data: { run: `#!/bin/sh\n${KEEP}` },
  };
  const volumes = [{ name: 'scripts', configMap: { name: 'scripts' } }];
  const volumeMounts = [{ name: 'scripts', mountPath: '/scripts' }];

  test.each([
    ['is in its arguments', { command: ['/bin/sh', '-c'], args: [KEEP] }],
    ['is mounted and started', { command: ['/scripts/run'], volumeMounts }],
    ['is mounted and given to a shell', { command: ['sh', '/scripts/run'], volumeMounts }],
  ])('is probed on a draft if its script %s', async (_, container) => {
    const text = [scripts, job('keep', container, undefined, { volumes })]
      .map((each) => JSON.stringify(each))
      .join('\n---\n');
    const { findings, reach, seatrial } = await probed({ 'job.yaml': text }, 'job.yaml', '--out', 'found');
    expect(reach).toMatchObject([{ script: 'Job/keep, container main', writes: { ran: 1, total: 1 } }]);
    expect(findings[0].draft.state[0].metadata.labels).toEqual({ tier: 'cache' });
    const { exitCode, stdout } = await seatrial(['run', findings[0].repro]);
    expect([exitCode, stdout]).toEqual([1, expect.stringContaining('keep')]);
  });

  test("cannot write to the user's files", async () => {
    const { folder } = project();
    const command = ['sh', '-c', `mkdir -p ${folder}; touch ${folder}/left; ${KEEP}`];
    const { reach } = await probed({ 'job.yaml': job('keep', { command }) }, 'job.yaml');
    expect([reach[0].writes.ran, fs.existsSync(`${folder}/left`)]).toEqual([1, false]);
  });
});

needs('bwrap', 'helm')('a chart', () => {
  test('has its hooks probed, also those of an upgrade and those that values turn on', async () => {
    const when = (condition, object) => `{{ if ${condition} }}\n${JSON.stringify(object)}\n{{ end }}`;
    const command = ['sh', '-c', KEEP];
    const files = {
      'app/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
      'app/templates/keep.yaml': when('.Release.IsUpgrade', job('keep', { command })),
      'app/templates/tidy.yaml': when(
        '.Values.tidy',
        job('tidy-{{ randAlpha 5 | lower }}', { name: 'tidy', args: ['delete', 'cm', 'old'] }, 'post-delete'),
      ),
      'app/templates/test.yaml': job('test', { command }, 'test'),
      'app/templates/map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {}\ndata: {}\n',
      'on.yaml': { tidy: true },
    };
    const { findings } = await probed(files, 'app', '--values', 'on.yaml');
    expect([...new Set(findings.map(({ script }) => script))].sort()).toEqual([
      'Job/keep, container main',
      expect.stringMatching(/^Job\/tidy-\w+, container tidy$/),
    ]);
  });
});
