import { expect, test } from 'vitest';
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
