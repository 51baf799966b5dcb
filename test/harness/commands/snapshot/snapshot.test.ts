import { expect, test } from 'vitest';
import { releaseObjects } from '../../../../fakes/helm/seed.ts';
import { CLI, project } from '../../../project.ts';

test('the context must be named', async () => {
  const { seatrial } = project();
  const env = { KUBECONFIG: '/dev/null', PATH: '' };
  expect(await seatrial(['snapshot'], { env })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--context'),
  });
  expect((await seatrial(['snapshot', '--context='], { env })).stderr).toContain('--context is empty');
  expect((await seatrial(['snapshot', '--context=a'], { env })).stderr).toContain('kubectl, which is not on PATH');
});

test('a snapshot has a header, the objects of the named types, and no value of a Secret', async () => {
  const metadata = { name: 'db', namespace: 'shop' };
  const items = [
    { apiVersion: 'v1', kind: 'Secret', metadata, data: { password: btoa('sesame') } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata },
  ];
  // The fake kubectl stands in for the cluster here; snapshot.long.test.ts has a real one.
  const snapshot = [process.execPath, CLI, 'snapshot', '--context', 'seatrial', 'secrets,deploy'];
  const { stdout, stderr } = await project({ 'state.json': { items } }).seatrial([
    'exec',
    '--state',
    'state.json',
    '--',
    ...snapshot,
  ]);
  expect(stdout, stderr).not.toBe('');
  expect(JSON.parse(stdout)).toMatchObject({
    seatrial: { version: 1, context: 'seatrial', types: ['secrets', 'deployments.apps'] },
    items: [{ kind: 'Secret', metadata, data: { password: btoa('REDACTED') } }],
  });
});

test('--upgrade takes every type but events, goes on past one that is forbidden, and keeps releases readable', async () => {
  const row = (...cells) => cells.map((cell) => cell.padEnd(30)).join('');
  const types = [
    ['secrets', 'v1', 'Secret'],
    ['events', 'v1', 'Event'],
    ['pods', 'metrics.k8s.io/v1beta1', 'PodMetrics'],
    ['widgets', 'example.org/v1', 'Widget'],
    ['gadgets', 'example.org/v1', 'Gadget'],
  ];
  const login = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, data: { password: btoa('sesame') } };
  const { seatrial, folder, write } = project({
    'bin/kubectl': '#!/bin/sh\ncat "answers/$2$(test "$2" = get && echo "-$3")"',
    'answers/api-resources': [['NAME', 'APIVERSION', 'KIND'], ...types].map((cells) => row(...cells)).join('\n'),
    'answers/get-secrets': { items: releaseObjects({ namespace: 'shop', name: 'db', manifest: [login] }) },
    'answers/get-gadgets.v1.example.org': { items: [] },
  });
  const env = { PATH: `${folder}/bin:${process.env.PATH}` };
  const { stdout, stderr } = await seatrial(['snapshot', '--context=a', '--upgrade'], { env });
  expect(stderr).toContain('widgets.example.org: left out');
  expect(stderr).not.toMatch(/events|metrics/);
  expect(JSON.parse(stdout).seatrial.types).toEqual(['secrets', 'gadgets.example.org']);
  write('s.json', stdout);
  const shown = await seatrial(['exec', '--state=s.json', 'helm', 'get', 'manifest', 'db', '-n', 'shop']);
  expect(shown.stdout).toContain(`password: ${btoa('REDACTED')}`);
});
