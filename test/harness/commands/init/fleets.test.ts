import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findFleets } from '../../../../harness/commands/init/fleets.ts';
import { filesUnder } from '../../../../harness/system/files.ts';
import { project } from '../../../project.ts';

const applies = (path) => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: x, namespace: flux-system }
spec: { path: ${path}, sourceRef: { kind: GitRepository, name: flux-system } }
`;
const RELEASE = 'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: { name: {{ .Release.Name }} }\n';
const APPS = { 'apps/ks.yaml': applies('./apps/db'), 'apps/db/claim.yaml': '' };
const BOOTSTRAPPED = {
  ...APPS,
  'clusters/dev/flux-system/gotk-sync.yaml': applies('./clusters/dev'),
  'clusters/prod/flux-system/gotk-sync.yaml': `\ufeff${applies('./clusters/prod/').replaceAll('\n', '\r\n')}`,
};

test.each([
  ['flux bootstrap', BOOTSTRAPPED, ['clusters/prod', 'clusters/dev']],
  ['a FluxInstance', { ...APPS, 'a.yaml': 'spec: { sync: { path: k8s } }', 'k8s/b.yaml': '' }, ['k8s']],
  ['its release', { 'a.yaml': 'spec: { values: { instance: { sync: { path: ./k8s } } } }', 'k8s/b.yaml': '' }, ['k8s']],
  ['its values', { 'values.yaml': 'instance: { sync: { path: /k8s } }', 'k8s/b.yaml': '' }, ['k8s']],
  ['a path outside', { 'values.yaml': 'instance: { sync: { path: .. } }' }, []],
  [
    'Kustomizations that nothing reaches',
    {
      ...APPS,
      'edge/apps.yaml': applies('./apps'),
      'edge/more/apps.yaml': applies('./apps'),
      'edge/kustomization.yaml': 'resources: [apps.yaml, more, ../base/apps.yaml]',
      'base/apps.yaml': applies('./apps'),
      'lab/kustomization.yaml': 'resources: [../base]',
      'broken/apps.yaml': 'resources: [',
      'apps/foreign.yaml': applies('./').replace('name: flux-system', 'name: other'),
      'examples/apps.yaml': applies('./apps'),
    },
    ['edge', 'lab'],
  ],
  [
    'charts',
    {
      'app/Chart.yaml': '',
      'app/templates/a.yaml': RELEASE,
      'plain/Chart.yaml': '',
      'plain/templates/a.yaml': 'kind: Service',
      'platform/Chart.yaml': '',
      'platform/templates/a.yaml': RELEASE,
      'platform/templates/b.yaml': RELEASE,
    },
    [{ chart: 'platform' }, { chart: 'app' }],
  ],
])('the fleets of %s', (_, files, fleets) => {
  const { folder } = project(files);
  expect(findFleets(folder, filesUnder(folder, {}))).toEqual(fleets);
});

test('init writes the fleet, names the other cluster and the next command, and overwrites nothing', async () => {
  const { seatrial, read } = project(BOOTSTRAPPED);
  expect(await seatrial(['init'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/: clusters\/prod\n.*--fleet.*clusters\/dev\n.*seatrial rehearse --base main /s),
  });
  expect((await seatrial(['init', 'clusters/dev/'])).stdout).toMatch(/as it is.*fleet: "clusters\/dev"/);
  expect(parse(read('seatrial.yaml'))).toEqual({ fleet: 'clusters/prod' });
});

test('beside migrations it writes the fleet too, and a case that does without it', async () => {
  const files = { ...BOOTSTRAPPED, 'migrations/1': '#!/bin/bash\ntrue\n' };
  const [both, named] = [project(files), project(files)];
  expect((await both.seatrial(['init'])).stdout).toMatch(/The case passes/);
  expect(parse(both.read('cases/1.case.yaml')).fleet).toBe(false);
  expect(both.read('seatrial.yaml')).toMatch(/^migrations: migrations$.*^fleet: clusters\/prod$/ms);
  await named.seatrial(['init', 'clusters/dev']);
  expect(parse(named.read('seatrial.yaml'))).toEqual({ fleet: 'clusters/dev' });
});
