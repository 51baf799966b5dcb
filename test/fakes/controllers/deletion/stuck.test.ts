import { expect, test } from 'vitest';
import { nameOf } from '../../../../fakes/controllers/controller.ts';
import { findStuck } from '../../../../fakes/controllers/deletion/stuck.ts';
import { claim, configMap, database, HELD, object, ownedBy, pod } from './objects.ts';
import { play } from './play.ts';

const clusterWide = { namespace: undefined };
const volume = object('v1', 'PersistentVolume', 'disk', clusterWide, {
  spec: { claimRef: { namespace: 'shop', name: 'data' } },
  status: { phase: 'Bound' },
});
const brokenApi = object('apiregistration.k8s.io/v1', 'APIService', 'v1.example.org', clusterWide, {
  spec: { group: 'example.org', version: 'v1' },
  status: { conditions: [{ type: 'Available', status: 'False' }] },
});
const STATE = [
  ...[configMap('top'), database('db', { ...HELD, ...ownedBy(configMap('top')) })],
  ...[claim('data'), pod('app', 'data'), pod('slow'), volume, brokenApi],
];
const DB = { 'Database/shop/db': ['the finalizer example.com/hold'] };

test.for([
  ['cm top --cascade=orphan', {}],
  ['cm top --cascade=foreground', { ...DB, 'ConfigMap/shop/top': ['its dependent Database/shop/db'] }],
  ['pvc data', { 'PersistentVolumeClaim/shop/data': ['Pod/shop/app, which uses it'] }],
  ['pv disk', { 'PersistentVolume/disk': ['its binding to PersistentVolumeClaim/shop/data'] }],
  ['pod slow', { 'Pod/shop/slow': ['its containers, which have not stopped'] }, ['pod/shop/slow']],
  [
    'crd databases.example.com',
    { ...DB, 'CustomResourceDefinition/databases.example.com': ['its object Database/shop/db'] },
  ],
  [
    'ns shop',
    { ...DB, 'Namespace/shop': ['its content Database/shop/db', 'APIService/v1.example.org, which is not available'] },
  ],
])('after deleting %s, it says what holds each object', async ([target, expected, stalled]) => {
  const { whole } = await play(STATE, `kubectl delete ${target} --wait=false`, { stalled });
  expect(Object.fromEntries(findStuck(whole.after).map((each) => [nameOf(each.object), each.heldBy]))).toEqual(
    expected,
  );
});
