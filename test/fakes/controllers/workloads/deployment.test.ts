import { expect, test } from 'vitest';
import { liveCluster } from '../live-cluster.ts';
import { deployment, mounting, claim, workload } from '../manifests.ts';

async function running(spec, options, inPod) {
  const k = await liveCluster([], options);
  await k.apply(deployment('web', spec, inPod));
  await k.kubectl('rollout status deploy/web');
  return k;
}
const images = (k) => k.list('pods').map((pod) => pod.spec.containers[0].image);

test('a new Deployment is not ready at once, and is within seconds', async () => {
  const k = await liveCluster();
  await k.apply(deployment('web', { replicas: 3 }));
  expect(k.names('pods')).toEqual([]);
  expect((await k.call('wait deploy/web --for=condition=Available --timeout=5s')).exit).toBe(1);
  await k.kubectl('wait deploy/web --for=condition=Available --timeout=3s');
  expect(await k.kubectl('get pods --no-headers')).toMatch(/^(web-\w{10}-\w{5} +1\/1 +Running +0 +\ds\n){3}$/);
  expect(k.compared().map(({ kind }) => kind)).toEqual(['Deployment']);
});

test('names and uids are the same in every run', async () => {
  expect((await running({ replicas: 2 })).objects()).toEqual((await running({ replicas: 2 })).objects());
});

test.each([
  [4, {}, 3, 5],
  [3, { maxSurge: 0, maxUnavailable: 1 }, 2, 3],
  [2, { maxSurge: '100%', maxUnavailable: 0 }, 2, 4],
])('a rolling update of %i with %j keeps from %i ready to %i pods', async (replicas, rollingUpdate, least, most) => {
  const k = await running({ replicas, strategy: { rollingUpdate } });
  await k.kubectl('set image deploy/web main=app:2');
  const seen = [];
  for (let i = 0; i < 600; i++, await k.sleep(0.1))
    seen.push(k.list('pods').filter((pod) => !pod.metadata.deletionTimestamp));
  const ready = (pods) => pods.filter((pod) => pod.status.containerStatuses?.[0].ready).length;
  expect([Math.min(...seen.map(ready)), Math.max(...seen.map((pods) => pods.length))]).toEqual([least, most]);
  expect(images(k)).toEqual(Array(replicas).fill('app:2'));
});

test('Recreate starts no pod until the old ones have gone', async () => {
  const k = await running({ replicas: 2, strategy: { type: 'Recreate' } });
  await k.kubectl('set image deploy/web main=app:2');
  const seen = new Set();
  for (let i = 0; i < 200; i++, await k.sleep(0.1)) seen.add(images(k).join());
  expect([...seen].filter(Boolean)).toEqual(['app:1,app:1', 'app:2,app:2']);
});

test('scaling removes pods, which take 5 s to stop, and a deleted pod comes back', async () => {
  const k = await running({ replicas: 3 });
  await k.kubectl('scale deploy/web --replicas=1');
  await k.sleep(5);
  expect(k.names('pods')).toHaveLength(3);
  await k.sleep(2);
  const [last] = k.names('pods');
  await k.kubectl(`delete pod ${last}`);
  await k.settle();
  expect(k.list('pods')).toMatchObject([{ status: { phase: 'Running' } }]);
  expect(k.names('pods')).not.toEqual([last]);
});

test('a paused Deployment scales, and rolls only once it is resumed', async () => {
  const k = await running({});
  await k.patch('deploy/web', { spec: { paused: true, replicas: 2 } });
  await k.kubectl('set image deploy/web main=app:2');
  await k.settle();
  expect(images(k)).toEqual(['app:1', 'app:1']);
  await k.kubectl('rollout resume deploy/web');
  await k.settle();
  expect(images(k)).toEqual(['app:2', 'app:2']);
});

test('revisions count up, an old template takes the next one, and the history has a limit', async () => {
  const k = await running({ revisionHistoryLimit: 2 });
  for (const tag of [2, 3, 2, 4, 5]) {
    await k.kubectl(`set image deploy/web main=app:${tag}`);
    await k.settle();
  }
  expect((await k.kubectl('rollout history deploy/web')).match(/^\d/gm)).toEqual(['4', '5', '6']);
  expect(k.get('deploy', 'web').metadata.annotations['deployment.kubernetes.io/revision']).toBe('6');
});

test('minReadySeconds delays the end of a rollout', async () => {
  const k = await liveCluster();
  await k.apply(deployment('web', { minReadySeconds: 30 }));
  expect((await k.call('rollout status deploy/web --timeout=34s')).exit).toBe(1);
  await k.kubectl('rollout status deploy/web --timeout=4s');
});

test('a Deployment that is made again adopts the ReplicaSet that was orphaned', async () => {
  const k = await running({ replicas: 2 });
  const pods = k.names('pods');
  await k.kubectl('delete deploy/web --cascade=orphan');
  await k.apply(deployment('web', { replicas: 2 }));
  await k.settle();
  expect(k.names('pods')).toEqual(pods);
  await k.kubectl('delete deploy/web');
  await k.settle();
  expect(k.objects()).toEqual([]);
});

test('a ReplicaSet replaces a pod that loses its label, and lets go of it', async () => {
  const k = await liveCluster();
  await k.apply(workload('ReplicaSet', 'web'));
  await k.settle();
  const [first] = k.names('pods');
  await k.kubectl(`label pod ${first} app-`);
  await k.settle();
  expect(k.names('pods')).toHaveLength(2);
  expect(k.get('pods', first).metadata.ownerReferences).toBeUndefined();
});

test('a rollout that waits for a claim exceeds its deadline, and finishes once the claim is there', async () => {
  const k = await liveCluster();
  await k.apply(deployment('web', {}, mounting('data')));
  const start = k.clock.now();
  await k.settle();
  expect(k.clock.now() - start).toBeLessThan(10_000);
  expect((await k.call('rollout status deploy/web')).stderr).toBe(
    'error: deployment "web" exceeded its progress deadline\n',
  );
  await k.apply(claim('data'));
  await k.settle();
  await k.kubectl('rollout status deploy/web');
});

test('pods end without the deletion group too', async () => {
  const k = await running({}, { groups: ['workloads'] });
  await k.kubectl('scale deploy/web --replicas=0');
  await k.settle();
  expect(k.names('pods')).toEqual([]);
});

test.each(['Deployment', 'StatefulSet', 'DaemonSet'])(
  'rollout undo takes a %s back to its last template',
  async (kind) => {
    const k = await liveCluster([workload(kind, 'web')]);
    for (const line of [`set image ${kind}/web main=app:2`, `rollout undo ${kind}/web`]) {
      await k.kubectl(line);
      await k.kubectl(`rollout status ${kind}/web`);
    }
    await k.settle();
    expect(images(k)).toEqual(['app:1']);
    expect((await k.kubectl(`rollout history ${kind}/web`)).match(/^\d/gm)).toEqual(['2', '3']);
  },
);

test('only a new template or real progress clears an exceeded deadline', async () => {
  const k = await liveCluster([], { failing: ['deploy/default/web'] });
  await k.apply(deployment('web', { replicas: 2 }));
  await k.sleep(700);
  const template = { metadata: { annotations: { again: 'yes' } } };
  const reasons = [];
  for (const spec of [
    { revisionHistoryLimit: 3 },
    { replicas: 1 },
    { paused: true },
    { paused: false },
    { template },
  ]) {
    await k.patch('deploy/web', { spec });
    await k.sleep(10);
    reasons.push(k.get('deploy', 'web').status.conditions.find(({ type }) => type === 'Progressing').reason);
  }
  expect(reasons).toEqual([...Array(4).fill('ProgressDeadlineExceeded'), 'ReplicaSetUpdated']);
});
