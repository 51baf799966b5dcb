import fs from 'node:fs';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { realBackend } from '../../../../harness/backends/real/backend.ts';
import { compareClusters } from '../../../../harness/objects/compare.ts';
import { claim, configMap, object, ownedBy, pod, SIZE } from '../../../fakes/controllers/deletion/objects.ts';
import { play } from '../../../fakes/controllers/deletion/play.ts';
import { needs, REAL } from '../../../needs.ts';
import { project } from '../../../project.ts';

needs(...REAL)("the real backend's controllers", () => {
  const backend = realBackend();
  afterAll(() => backend.stop());
  afterEach(() => vi.unstubAllEnvs());

  test('leave alone what is stalled or has an unknown owner, and end a pod that kubectl waits for', async () => {
    const state = [
      ...[configMap('top'), ...['free', 'stalled'].map((name) => configMap(name, ownedBy(configMap('top'))))],
      configMap('of-unknown', ownedBy(object('apps/v1', 'ReplicaSet', 'web'))),
      configMap('of-missing', ownedBy(configMap('missing'))),
      pod('app'),
    ];
    const options = { unknown: ['replicasets'], stalled: ['cm/shop/stalled'] };
    for (const each of [undefined, backend]) {
      expect(await play(state, 'kubectl delete cm/top pod/app', { ...options, backend: each })).toMatchObject({
        exit: 0,
        left: ['of-unknown', 'stalled'],
        notes: [expect.stringMatching(/deleted 1 object .*: ConfigMap\/shop\/of-missing$/)],
      });
    }
  });

  test('bind and release volumes as bookkeeping, never empty a hostPath, and say what did not run', async () => {
    const { folder } = project({ 'disk/data': 'kept' });
    const volume = (name, rest) =>
      object(
        'v1',
        'PersistentVolume',
        name,
        { namespace: undefined },
        {
          spec: {
            accessModes: SIZE.accessModes,
            capacity: { storage: '1Gi' },
            hostPath: { path: `${folder}/disk` },
            ...rest,
          },
        },
      );
    const claimRef = { namespace: 'shop', name: 'old', uid: 'uid-old' };
    const state = [
      volume('used', { claimRef, persistentVolumeReclaimPolicy: 'Delete' }),
      volume('spare'),
      claim('old'),
    ];
    const script = `kubectl get pvc old -o jsonpath='{.spec.volumeName} '
      { kubectl delete pvc old; kubectl create -f - <<<'${JSON.stringify(claim('new', { uid: undefined }))}'; } >&2
      sleep 2; kubectl label pv spare team=a >&2; kubectl get pv -o jsonpath='{.items[*].status.phase}'`;
    const result = await play(state, script, { backend, groups: ['deletion', 'volumes', 'flux'] });

    expect(result.stdout).toBe('used Bound Released');
    expect(fs.readFileSync(`${folder}/disk/data`, 'utf8')).toBe('kept');
    const changes = compareClusters(result.before, result.after);
    expect(
      changes.map(({ change, object, fields }) => `${change} ${object.metadata.name} ${fields.length}`).sort(),
    ).toEqual(['changed spare 1', 'created new 0', 'deleted old 0']);
    expect(result.controllers).toEqual(['deletion', 'volumes']);
    expect(result.notes).toEqual([
      expect.stringMatching(/did not run .*: flux$/),
      expect.stringContaining('no storage driver'),
    ]);
  });

  test('are said to be missing where kube-controller-manager is not installed', async () => {
    await play([], 'true', { backend, groups: [] });
    const { folder } = project({ kubectl: '#!/bin/sh\n' });
    const others = process.env.PATH.split(':').filter((each) => !fs.existsSync(`${each}/kube-controller-manager`));
    vi.stubEnv('KUBEBUILDER_ASSETS', folder);
    vi.stubEnv('PATH', others.join(':'));
    expect(await play([], 'true', { backend })).toMatchObject({
      controllers: [],
      notes: [expect.stringMatching(/did not run .*: deletion\. kube-controller-manager is in neither/)],
    });
  });
});
