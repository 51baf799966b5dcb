import { expect, test } from 'vitest';
import { liveCluster } from '../live-cluster.ts';
import { claim, mounting, pod, storageClass, volume } from '../manifests.ts';

const CLASSES = ['storageclasses.storage.k8s.io'];
const fast = { storageClassName: 'fast' };
const claimRef = { namespace: 'default', name: 'data' };
const phases = (k, type) => k.list(type).map(({ status }) => status.phase);

async function bound(policy) {
  const k = await liveCluster([volume('pv-1', { claimRef, persistentVolumeReclaimPolicy: policy }), claim('data')]);
  expect([...phases(k, 'pv'), ...phases(k, 'pvc')]).toEqual(['Bound', 'Bound']);
  return k;
}

test('a claim gets a volume by its class, which stays out of diffs', async () => {
  const k = await liveCluster([storageClass('fast', { reclaimPolicy: 'Retain' })], { known: CLASSES });
  await k.apply(claim('data', fast, '5Gi'));
  expect(phases(k, 'pvc')).toEqual(['Pending']);
  await k.kubectl('wait pvc/data --for=jsonpath={.status.phase}=Bound --timeout=2s');
  const { metadata, spec, status } = k.get('pvc', 'data');
  expect(status.capacity).toEqual({ storage: '5Gi' });
  expect(k.get('pv', spec.volumeName).spec).toMatchObject({
    claimRef: { uid: metadata.uid },
    persistentVolumeReclaimPolicy: 'Retain',
  });
  expect(
    k
      .compared()
      .map(({ kind }) => kind)
      .sort(),
  ).toEqual(['PersistentVolumeClaim', 'StorageClass']);
});

test.each([
  [fast, CLASSES, 'Pending'],
  [{}, CLASSES, 'Pending'],
  [fast, [], 'Bound'],
  [{}, [], 'Bound'],
  [{ storageClassName: '' }, [], 'Pending'],
  [{ volumeName: 'elsewhere' }, [], 'Bound'],
  [{ volumeName: 'elsewhere' }, ['persistentvolumes'], 'Pending'],
])('a claim with %j, in a state without classes that knows %j, is %s', async (spec, known, phase) => {
  const k = await liveCluster([], { known });
  await k.apply(claim('data', spec));
  await k.settle();
  expect(phases(k, 'pvc')).toEqual([phase]);
});

test('a pending claim is bound once its class is there', async () => {
  const k = await liveCluster([], { known: CLASSES });
  await k.apply(claim('data', fast));
  await k.settle();
  await k.apply(storageClass('fast'));
  await k.settle();
  expect(phases(k, 'pvc')).toEqual(['Bound']);
});

test('WaitForFirstConsumer binds once a pod mounts the claim', async () => {
  const k = await liveCluster([storageClass('fast', { volumeBindingMode: 'WaitForFirstConsumer' })]);
  await k.apply(claim('data', fast));
  await k.settle();
  expect(phases(k, 'pvc')).toEqual(['Pending']);
  await k.apply(pod('user', mounting('data')));
  await k.kubectl('wait pod/user --for=condition=Ready');
  expect(phases(k, 'pvc')).toEqual(['Bound']);
});

test('a claim takes the smallest free volume that fits', async () => {
  const others = [volume('other-class', fast, '2Gi'), volume('block', { volumeMode: 'Block' }, '2Gi')];
  const k = await liveCluster([...others, volume('a', {}, '9Gi'), volume('b', {}, '3Gi'), volume('c', {}, '1Gi')]);
  await k.apply(claim('data', {}, '2Gi'));
  await k.settle();
  expect(k.get('pvc', 'data').spec.volumeName).toBe('b');
});

test('a volume with the policy Delete goes with its claim', async () => {
  const k = await bound('Delete');
  await k.kubectl('delete pvc data');
  await k.settle();
  expect(k.objects()).toEqual([]);
  expect(k.deletions('PersistentVolume')).toEqual([
    'PersistentVolume/pv-1 <- reclaimed after PersistentVolumeClaim/default/data <- deleted by kubectl delete pvc data',
  ]);
});

test.each([
  ['cleared', null],
  ['pointed at the new claim', { name: 'renamed', uid: null, resourceVersion: null }],
])('a retained volume is bound again only once its claimRef is %s', async (_, patch) => {
  const k = await bound('Retain');
  await k.kubectl('delete pvc data');
  await k.apply(claim('renamed', { volumeName: 'pv-1' }));
  await k.settle();
  expect([...phases(k, 'pv'), ...phases(k, 'pvc')]).toEqual(['Released', 'Pending']);
  await k.patch('pv/pv-1', { spec: { claimRef: patch } });
  await k.settle();
  expect([...phases(k, 'pv'), ...phases(k, 'pvc')]).toEqual(['Bound', 'Bound']);
});

test('a released volume is deleted when its policy goes back to Delete too early', async () => {
  const k = await bound('Retain');
  await k.kubectl('delete pvc data');
  await k.settle();
  await k.patch('pv/pv-1', { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
  await k.settle();
  expect(k.deletions('PersistentVolume')).toEqual([expect.stringContaining('<- changed by kubectl patch pv/pv-1')]);
});

test('a claim whose volume is taken away is lost', async () => {
  const k = await bound('Retain');
  await k.patch('pv/pv-1', { spec: { claimRef: { name: 'other', uid: null } } });
  await k.settle();
  expect(phases(k, 'pvc')).toEqual(['Lost']);
});

test('a seeded volume whose claim is not in the state stays as it is', async () => {
  const spec = { claimRef: { ...claimRef, uid: 'u' }, persistentVolumeReclaimPolicy: 'Retain' };
  const k = await liveCluster([{ ...volume('pv-1', spec), status: { phase: 'Bound' } }]);
  await k.patch('pv/pv-1', { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
  await k.settle();
  expect(phases(k, 'pv')).toEqual(['Bound']);
});

test('a claim that asks for more grows, with its volume', async () => {
  const k = await liveCluster([storageClass('fast', { allowVolumeExpansion: true })]);
  await k.apply(claim('data', fast));
  await k.settle();
  await k.apply(claim('data', fast, '4Gi'));
  await k.kubectl('wait pvc/data --for=jsonpath={.status.capacity.storage}=4Gi');
  expect(k.list('pv')[0].spec.capacity.storage).toBe('4Gi');
});

test.each([
  ['no pod', [], 'new'],
  ['a pod', [pod('app', { nodeName: 'a', ...mounting('data') })], 'data'],
])('a volume is freed just after its claim, which %s uses, is deleted', async (_, pods, holder) => {
  const k = await bound('Delete');
  for (const each of pods) await k.apply(each);
  await k.settle();
  await k.patch('pv/pv-1', { spec: { persistentVolumeReclaimPolicy: 'Retain' } });
  await k.kubectl('delete pvc data --wait=false');
  await k.patch('pv/pv-1', { spec: { claimRef: null } });
  await k.apply(claim('new', { volumeName: 'pv-1' }));
  await k.settle();
  expect(k.get('pv', 'pv-1')).toMatchObject({ spec: { claimRef: { name: holder } }, status: { phase: 'Bound' } });
});
