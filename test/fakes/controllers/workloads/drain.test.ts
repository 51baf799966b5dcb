import { expect, test } from 'vitest';
import { liveCluster } from '../live-cluster.ts';
import { budget, deployment, node, pod } from '../manifests.ts';

async function onNodeA(limit) {
  const k = await liveCluster([node('a'), node('b', {}, { unschedulable: true })]);
  await k.apply(deployment('web', { replicas: 2 }), budget('web', limit));
  await k.settle();
  return k;
}

test.each([{ minAvailable: 1 }, { maxUnavailable: 1 }, { minAvailable: '50%' }])(
  'under the budget %j, a drain evicts the second pod once the first runs elsewhere',
  async (limit) => {
    const k = await onNodeA(limit);
    expect(k.get('pdb', 'web').status).toMatchObject({ expectedPods: 2, desiredHealthy: 1, disruptionsAllowed: 1 });
    await k.kubectl('uncordon b');
    const { exit, stderr } = await k.call('drain a');
    expect([exit, stderr.match(/would violate the pod's disruption budget/g).length]).toEqual([0, 2]);
    await k.settle();
    expect(k.list('pods').map(({ spec }) => spec.nodeName)).toEqual(['b', 'b']);
  },
);

test('with nowhere to go, a drain leaves the last pod, and one with no timeout is reported as endless', async () => {
  const k = await onNodeA({ minAvailable: 1 });
  expect((await k.call('drain a --timeout=1m30s')).stderr).toMatch(/global timeout reached: 1m30s\n$/);
  expect(
    k
      .list('pods')
      .map(({ status }) => status.phase)
      .sort(),
  ).toEqual(['Pending', 'Running']);
  await expect(k.call('drain a')).rejects.toThrow(/never ends.* default\/web-/);
});

test('a hand-written budget protects hand-written pods', async () => {
  const pods = ['one', 'two'].map((name) => pod(name, { nodeName: 'a' }, { labels: { app: 'web' } }));
  const k = await liveCluster([node('a'), ...pods, budget('web', { minAvailable: 1 })]);
  expect((await k.call('drain a --force --timeout=20s')).exit).toBe(1);
  expect(k.names('pods')).toEqual(['two']);
});
