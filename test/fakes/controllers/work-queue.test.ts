import { expect, test } from 'vitest';
import { Cluster } from '../../../fakes/cluster/cluster.ts';
import { ControlPlane } from '../../../fakes/controllers/control-plane.ts';
import { VirtualClock } from '../../../harness/attempt/clock.ts';

/** A cluster whose one controller does some work after each change to a ConfigMap. */
function clusterThatDoes(work) {
  const clock = new VirtualClock(0);
  const cluster = new Cluster([{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'busy' } }], clock.now);
  const address = { type: cluster.types.resolve('cm'), namespace: 'default', name: 'busy' };
  const touch = (api) => api.patch(address, 'merge', { data: { at: String(clock.now()) } });
  const controller =
    ({ api, schedule }) =>
    ({ after }) =>
      after.kind === 'ConfigMap' && schedule(after, 1, () => work(() => touch(api)));
  const plane = new ControlPlane(cluster, clock, [['deletion', controller]], () => true);
  return { clock, plane, call: () => touch(plane.apiOf({ origin: 'call' })) };
}

test('a controller that keeps waking itself ends in an error that names the object', async () => {
  const { plane } = clusterThatDoes((touch) => touch());
  await expect(plane.settle()).rejects.toThrow('do not come to rest in 1000 turns on ConfigMap/default/busy');
});

test('a script may wake a controller more often than that', async () => {
  let turns = 0;
  const { clock, plane, call } = clusterThatDoes(() => turns++);
  for (let i = 0; i < 1010; i++) {
    call();
    await clock.advance(1);
  }
  await plane.settle();
  expect(turns).toBe(1010);
});
