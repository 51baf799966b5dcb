import { expect, test } from 'vitest';
import { claim, configMap, DELETED, HELD, namespace, pod } from './objects.ts';
import { play } from './play.ts';

test("a namespace's content is lost by the call that deleted it", async () => {
  const { why, left } = await play([claim('data'), pod('db', 'data')], 'kubectl delete ns shop');
  expect(left).toEqual([]);
  expect(why('PersistentVolumeClaim/shop/data')).toEqual({
    steps: 'in Namespace/shop <- deleted by kubectl delete ns shop',
    mends: [expect.stringMatching(/^keep Namespace\/shop/)],
  });
});

test.for([
  ['backups.example.com', { message: 'Some resources are remaining: backups.example.com has 2 resource instances' }],
  [
    'secrets',
    { message: 'Some resources are remaining: pods. has 1 resource instances, secrets. has 2 resource instances' },
  ],
  ['apiservices', { reason: 'DiscoveryFailed' }],
])('a namespace that is stuck on %s stays so if the state lacks them', async ([type, condition]) => {
  const state = [
    namespace('shop', DELETED, { status: { conditions: [{ type: 'Any', status: 'True', ...condition }] } }),
  ];
  expect((await play(state, 'kubectl get ns shop', { unknown: [type] })).exit).toBe(0);
  expect((await play(state, 'kubectl get ns shop')).exit).toBe(1);
});

test('a namespace goes once an object of an unknown type no longer holds it', async () => {
  const script = `kubectl delete ns shop --wait=false; sleep 2
    kubectl patch cm held -p '{"metadata":{"finalizers":null}}'; kubectl wait --for=delete ns/shop`;
  expect((await play([configMap('held', HELD)], script, { unknown: ['configmaps'] })).exit).toBe(0);
});
