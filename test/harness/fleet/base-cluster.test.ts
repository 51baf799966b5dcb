import { expect, test } from 'vitest';
import { withTrial } from '../../../harness/attempt/trial.ts';
import { attempt } from '../../../harness/attempt/attempt.ts';
import { fakeBackend } from '../../../harness/backends/fake/backend.ts';
import { baseCluster, preferringOwn } from '../../../harness/fleet/base-cluster.ts';
import { needs } from '../../needs.ts';
import { object } from '../../outcome.ts';
import { claim, hr } from '../upgrade/charts.ts';
import { charts, upgraded } from '../upgrade/in-process.ts';

const control = { groups: ['deletion', 'volumes', 'workloads', 'flux'], knownTypes: () => () => true, isFleet: true };
const run = (inline, more = []) =>
  withTrial(fakeBackend, { state: [...baseCluster(), ...more], control }, (trial) =>
    attempt(trial, { script: { inline: `set -e\n${inline}` } }),
  );
const withClass = (name) => claim('data').replace('spec: {', `spec: {storageClassName: ${name}, `);
const OWN = object(
  'storage.k8s.io/v1',
  'StorageClass',
  'fast',
  { provisioner: 'disk.example.com' },
  { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
);

test('a new namespace gets its account and root CA, and a Certificate its Secret', async () => {
  const certificate = object('cert-manager.io/v1', 'Certificate', 'a/web', { spec: { secretName: 'tls' } });
  const script = `kubectl create ns b >/dev/null; sleep 1; kubectl -n b get sa,cm -o name
    kubectl -n a get secret tls -o json | jq -r '.data["tls.key"] | @base64d'`;
  const { stdout } = await run(script, [certificate]);
  expect(stdout).toBe('serviceaccount/default\nconfigmap/kube-root-ca.crt\nunknown--tls-key\n');
});

test('a pod runs with a class, a priority and node labels that are unknown, and its claim can grow', async () => {
  const volumes = [{ name: 'v', persistentVolumeClaim: { claimName: 'data' } }];
  const spec = {
    nodeSelector: { gpu: 'yes' },
    priorityClassName: 'high',
    volumes,
    containers: [{ name: 'c', image: 'i' }],
  };
  const labels = { a: 'b' };
  const web = object('apps/v1', 'Deployment', 'default/web', {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
  const { stderr, exit } = await run(`kubectl apply -f - <<END\n${withClass('ceph')}---\n${JSON.stringify(web)}\nEND
    kubectl rollout status deploy/web --timeout=1m
    kubectl patch pvc data -p '{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}'`);
  expect({ stderr, exit }).toEqual({ stderr: '', exit: 0 });
});

test("a cluster's own nodes and default class win", () => {
  const kept = preferringOwn([...baseCluster(), OWN, object('v1', 'Node', 'big')]);
  const names = kept.filter(({ kind }) => /Node|StorageClass/.test(kind)).map(({ metadata }) => metadata.name);
  expect(names).toEqual(['fast', 'big']);
});

needs('helm')('a claim that begins to name its class', () => {
  const named = (name) => charts([claim('data')], [withClass(name)]);

  test('is a doubt while the default class is unknown', async () => {
    const { found } = await upgraded(named('fast'), [...baseCluster(), hr('app')]);
    expect(found).toEqual([expect.stringMatching(/^inconclusive .*default one, which is unknown/)]);
  });

  test.each([
    ['fast', 'pass'],
    ['slow', 'fail'],
  ])('as %s is a %s if a later release brings the default class', async (name, verdict) => {
    const files = { ...named(name), ...charts([OWN], [OWN], 'disks') };
    const state = [...baseCluster(), hr('app'), hr('disks', { dependsOn: [{ name: 'app' }] })];
    expect((await upgraded(files, state)).verdict).toBe(verdict);
  });
});
