import { expect, test } from 'vitest';
import { Cluster } from '../../../../fakes/cluster/cluster.ts';
import { liveCluster } from '../live-cluster.ts';
import { atRest, claim, deployment, job, mounting, node, pod, statefulSet, workload } from '../manifests.ts';

const bare = (kind, spec) => ({ apiVersion: 'apps/v1', kind, metadata: { name: 'web' }, spec });
const SEEDS = ['Deployment', 'StatefulSet', 'DaemonSet'].flatMap((kind) => [
  [`a ${kind} without a status`, workload(kind, 'web')],
  [`a ${kind} without a template`, bare(kind, {})],
  [`a ${kind} with half a template`, workload(kind, 'web', {}, { containers: [{ volumeMounts: [{ name: 'x' }] }] })],
]);

test('seeded workloads, pods and claims stay exactly as they are', async () => {
  const state = [
    atRest(deployment('a', { replicas: 2 })),
    deployment('b'),
    statefulSet('c'),
    workload('DaemonSet', 'd'),
    job('e'),
    pod('f'),
    claim('g'),
  ];
  const k = await liveCluster(state);
  await k.kubectl('get all,pvc');
  await k.kubectl('get deploy/b');
  await k.sleep(3600);
  expect(k.objects()).toEqual(new Cluster(state, () => Date.UTC(2026, 0, 1)).objects());
});

test('a new label or annotation wakes no pods, and the new generation is observed', async () => {
  const k = await liveCluster([atRest(deployment('web'))]);
  await k.kubectl('label deploy/web a=b');
  await k.kubectl('annotate deploy/web a=b');
  await k.settle();
  expect(k.objects()).toMatchObject([{ status: { observedGeneration: 2, readyReplicas: 1 } }]);
});

test.each(SEEDS)('%s is ready for a script that waits, and can be restarted', async (_, seed) => {
  const k = await liveCluster([seed]);
  const before = k.compared();
  await k.kubectl(`rollout status ${seed.kind}/web --timeout=2s`);
  expect(k.compared()).toEqual(before);
  const [old] = k.list('pods');
  await k.kubectl(`rollout restart ${seed.kind}/web`);
  await k.kubectl(`rollout status ${seed.kind}/web --timeout=30s`);
  await k.settle();
  expect(k.list('pods')).toMatchObject([{ status: { phase: 'Running' } }]);
  expect(k.list('pods')[0].metadata.uid).not.toBe(old.metadata.uid);
});

test.each([
  [job('it'), 'job/it --for=condition=Complete'],
  [pod('it'), 'pod/it --for=condition=Ready'],
  [claim('it'), 'pvc/it --for=jsonpath={.status.phase}=Bound'],
])('a wait for a hand-written $kind ends', async (seed, what) => {
  expect(await (await liveCluster([seed])).kubectl(`wait ${what}`)).toContain('condition met');
});

test('the pods that a snapshot left out are there when a script scales down, and take their time to stop', async () => {
  const k = await liveCluster([atRest(deployment('web', { replicas: 2 }))]);
  await k.kubectl('scale deploy/web --replicas=0');
  expect(await k.kubectl('get pods --no-headers')).toMatch(/^(\S+ +1\/1 +Running.*\n){2}$/);
  expect((await k.call('wait pod -l app=web --for=delete --timeout=4s')).exit).toBe(1);
  await k.kubectl('wait pod -l app=web --for=delete --timeout=4s');
});

test('the pods that a snapshot left out hold a deleted claim', async () => {
  const k = await liveCluster([atRest(deployment('web', {}, mounting('data'))), claim('data')]);
  expect((await k.call('delete pvc data --timeout=60s')).exit).toBe(1);
  await k.kubectl('scale deploy/web --replicas=0');
  await k.settle();
  expect(k.names('pvc')).toEqual([]);
});

test.each([
  [[], 0],
  [['persistentvolumeclaims'], 1],
])(
  'with the known types %j, the restart of a workload whose claim is not in the state exits %i',
  async (known, exit) => {
    const k = await liveCluster([atRest(deployment('web', {}, mounting('data')))], { known });
    await k.kubectl('rollout restart deploy/web');
    expect((await k.call('rollout status deploy/web --timeout=60s')).exit).toBe(exit);
  },
);

test.each([
  ['no owner', undefined],
  [
    'a ReplicaSet that is not in the state',
    [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web-abc', uid: 'x', controller: true }],
  ],
])('seeded pods with %s belong to the Deployment that selects them', async (_, ownerReferences) => {
  const pods = ['a', 'b'].map((name) => pod(name, { nodeName: 'n' }, { labels: { app: 'web' }, ownerReferences }));
  const k = await liveCluster([atRest(deployment('web', { replicas: 2 })), ...pods]);
  await k.kubectl('delete pod a');
  await k.settle();
  expect(k.names('pods')).toEqual(['b', expect.stringMatching(/^web-/)]);
  await k.kubectl('scale deploy/web --replicas=0');
  await k.settle();
  expect(k.names('pods')).toEqual([]);

  for (const [cascade, left] of Object.entries({ background: [], orphan: ['a', 'b'] })) {
    const other = await liveCluster([atRest(deployment('web', { replicas: 2 })), ...pods]);
    await other.kubectl(`delete deploy/web --cascade=${cascade}`);
    await other.settle();
    expect(other.names('pods')).toEqual(left);
  }
});

test.each([
  ['whole', () => true],
  ['without pods', ({ kind }) => kind !== 'Pod'],
  ['without ReplicaSets and revisions', ({ kind }) => kind !== 'ReplicaSet' && kind !== 'ControllerRevision'],
])('a cluster that is saved %s grows without a restart', async (_, isKept) => {
  const first = await liveCluster([node('a', { on: 'y' }), node('b')]);
  await first.apply(
    deployment('web'),
    statefulSet('db'),
    workload('DaemonSet', 'agent', {}, { nodeSelector: { on: 'y' } }),
  );
  await first.settle();
  const k = await liveCluster(first.objects().filter(isKept));
  await k.kubectl('scale deploy/web sts/db --replicas=2');
  await k.kubectl('label node b on=y');
  await k.settle();
  expect([k.deletions('Pod'), k.names('pods').length, k.names('rs').length]).toEqual([[], 6, 1]);
});

test.each([
  ['delete sts/db', 'whenDeleted', []],
  ['scale sts/db --replicas=1', 'whenScaled', ['data-db-0']],
])('%s on a hand-written state loses the claims that %s gives up', async (line, when, kept) => {
  const set = statefulSet('db', { replicas: 2, persistentVolumeClaimRetentionPolicy: { [when]: 'Delete' } });
  const k = await liveCluster([set, claim('data-db-0'), claim('data-db-1')]);
  await k.kubectl(line);
  await k.settle();
  expect(k.names('pvc')).toEqual(kept);
});

test('a rollout and a Job that the state caught under way finish by themselves', async () => {
  const rolling = { ...atRest(deployment('web')), metadata: { name: 'web', generation: 2 } };
  const k = await liveCluster([rolling, { ...job('once'), status: { active: 1 } }]);
  await k.settle();
  expect([k.get('deploy', 'web').status.observedGeneration, k.get('jobs', 'once').status.succeeded]).toEqual([2, 1]);
});
