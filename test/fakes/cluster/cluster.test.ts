import { describe, expect, test } from 'vitest';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { address, clusterOf, kite, kiteCrd, object, release } from './objects.ts';

const names = (objects) => objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
const configMap = (name, rest) => object('v1', 'ConfigMap', name, rest);
const partialWorkloads = [
  object('apps/v1', 'Deployment', 'x', { spec: { template: { spec: { containers: [{ name: 'main' }] } } } }),
  ...['StatefulSet', 'DaemonSet'].map((kind) => object('apps/v1', kind, 'x')),
  ...['Job', 'CronJob'].map((kind) => object('batch/v1', kind, 'x')),
  ...['Pod', 'Service', 'PersistentVolume', 'PersistentVolumeClaim', 'Node', 'Namespace'].map((kind) =>
    object('v1', kind, 'x'),
  ),
  object('v1', 'Secret', 'x', { type: 'kubernetes.io/tls', data: { a: 'not base64' } }),
  object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'x'),
  object('storage.k8s.io/v1', 'StorageClass', 'x'),
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'xs.example.com'),
  configMap('Bad_Name', { data: { version: 3 } }),
];

describe('seeding', () => {
  test('fills in what the server sets, and keeps what is given', () => {
    const metadata = { namespace: 'default', uid: 'u', resourceVersion: '40', generation: 9 };
    const cluster = clusterOf(release('bare'), release('full', { metadata, status: { ready: true } }));
    const [bare, full] = cluster.objects();
    expect(bare.metadata).toMatchObject({
      namespace: 'default',
      resourceVersion: '41',
      generation: 1,
      creationTimestamp: '2024-03-04T05:06:07Z',
    });
    expect(full).toMatchObject({ metadata, status: { ready: true } });
  });

  test('implies namespaces, and leaves out those of the server until they change', () => {
    const cluster = clusterOf(configMap('a', { metadata: { namespace: 'shop' } }), configMap('b'));
    expect(names(cluster.objects())).toEqual(['ConfigMap/b', 'ConfigMap/a', 'Namespace/shop']);
    cluster.patch(address(cluster, 'ns/kube-system'), 'merge', { metadata: { labels: { a: 'b' } } });
    expect(names(cluster.objects())).toContain('Namespace/kube-system');
  });

  test('from the objects of another cluster keeps each very object', () => {
    const first = clusterOf(...partialWorkloads, kite('k', {}), release('r'));
    first.patch(address(first, 'pvc/x'), 'merge', { metadata: { finalizers: null } });
    const objects = first.objects();
    const again = clusterOf(...objects).objects();
    expect(names(again)).toEqual(names(objects));
    expect(names(again.filter((one, i) => one !== objects[i]))).toEqual([]);
  });

  test.for(partialWorkloads)('lets a partial $kind be written, and an empty patch changes nothing', (seed) => {
    const cluster = clusterOf(seed);
    const at = address(cluster, `${seed.kind}/${seed.metadata.name}`);
    const before = cluster.get(at);
    expect(cluster.patch(at, 'strategic', {}).object).toBe(before);
    expect(cluster.patch(at, 'merge', { metadata: { labels: { a: 'b' } } }).object.metadata.labels.a).toBe('b');
  });

  test('does not excuse a second fault like the one that the seed has', () => {
    const cluster = clusterOf(partialWorkloads[0]);
    const add = (side) =>
      cluster.patch(address(cluster, 'deploy/x'), 'strategic', {
        spec: { template: { spec: { containers: [side] } } },
      });
    expect(() => add({ name: 'side' })).toThrow('image: Required value');
    expect(add({ name: 'side', image: 'a' }).object.spec.template.spec.containers).toHaveLength(2);
  });

  test('does not excuse what a CRD that the script put in requires', () => {
    const spec = { type: 'object', properties: { a: { type: 'string' }, b: { type: 'string' } } };
    const cluster = clusterOf(kiteCrd(spec), kite('k', { a: '1' }));
    cluster.patch(address(cluster, 'crd/kites.toys.example.com'), 'merge', kiteCrd({ ...spec, required: ['b'] }));
    const patch = (body) => cluster.patch(address(cluster, 'kite/k'), 'merge', body);
    expect(patch({ metadata: { labels: { a: 'b' } } }).object.spec).toEqual({ a: '1' });
    expect(() => patch({ spec: { a: '2' } })).toThrow('spec.b: Required value');
  });
});

describe('writes', () => {
  test('leave the other objects as they are', () => {
    const cluster = clusterOf(release('a'), release('b'));
    const [a, b] = cluster.objects();
    cluster.patch(address(cluster, 'hr/a'), 'merge', { spec: { suspend: true } });
    expect(cluster.objects()[1]).toBe(b);
    expect([a.spec, cluster.objects()[0].spec]).toEqual([undefined, { suspend: true }]);
  });

  test('give the same names and uids each time, and never the same twice', () => {
    const run = () => {
      const cluster = clusterOf();
      const create = () =>
        cluster.create(cluster.types.resolve('cm'), 'default', { metadata: { generateName: 'run-' } });
      return [create(), create()].flatMap(({ object: { metadata } }) => [metadata.name, metadata.uid]);
    };
    expect(run()).toEqual(run());
    expect(new Set(run()).size).toBe(4);
  });

  test('treat __proto__ as a key like any other', () => {
    const cluster = clusterOf(release('r'), configMap('c'));
    const values = JSON.parse('{"__proto__": {"constructor": 1}}');
    const data = JSON.parse('{"__proto__": "a"}');
    const applied = cluster.patch(address(cluster, 'hr/r'), 'apply', release('r', { spec: { values } })).object;
    expect(JSON.stringify(applied.spec.values)).toBe('{"__proto__":{"constructor":1}}');
    expect(JSON.stringify(cluster.patch(address(cluster, 'cm/c'), 'strategic', { data }).object.data)).toBe(
      '{"__proto__":"a"}',
    );
  });

  test('that double an object again and again are refused without building it', () => {
    const cluster = clusterOf(release('r', { spec: { a: 'x' } }));
    const copies = Array.from({ length: 60 }, (_, i) => ({ op: 'copy', from: '/spec', path: `/spec/${i}` }));
    expect(() => cluster.patch(address(cluster, 'hr/r'), 'json', copies)).toThrow('Request entity too large');
  });

  test('that nest too deeply are not modelled', () => {
    const cluster = clusterOf(release('r'));
    const spec = Array.from({ length: 20_000 }).reduce((a) => ({ a }), 1);
    expect(() => cluster.patch(address(cluster, 'hr/r'), 'merge', { spec })).toThrow(NotModelled);
  });
});

test("lists come in the order of etcd's keys", () => {
  const cluster = clusterOf(...['a', 'a-b', 'B'].map((namespace) => configMap('c', { metadata: { namespace } })));
  expect(cluster.list(cluster.types.resolve('cm')).map(({ metadata }) => metadata.namespace)).toEqual([
    'B',
    'a-b',
    'a',
  ]);
});

describe('a type without a CRD', () => {
  const crds = (cluster) => cluster.list(cluster.types.resolve('crd')).map(({ metadata }) => metadata.name);

  test('passes the guard that asks for its CRD, by name or in a list', () => {
    const cluster = clusterOf(kite('k', {}), release('r'));
    expect(cluster.get(address(cluster, 'crd/kites.toys.example.com')).spec.names.kind).toBe('Kite');
    expect(crds(cluster)).toEqual(['helmreleases.helm.toolkit.fluxcd.io', 'kites.toys.example.com']);
    expect(names(cluster.objects())).toEqual(['HelmRelease/r', 'Kite/k']);
  });

  test('is found by name but not listed, when it is a HelmRelease and there are none', () => {
    const cluster = clusterOf();
    expect(cluster.get(address(cluster, 'crd/helmreleases.helm.toolkit.fluxcd.io')).spec.scope).toBe('Namespaced');
    expect(crds(cluster)).toEqual([]);
  });

  test('outlives its last object, also in the next cluster', () => {
    const cluster = clusterOf(kite('k', {}));
    cluster.delete(address(cluster, 'kite/k'));
    expect(clusterOf(...cluster.objects()).types.resolve('kites')?.namespaced).toBe(true);
  });

  test('has no subresources that anybody knows of', () => {
    const cluster = clusterOf(kite('k', {}));
    expect(() => cluster.get(address(cluster, 'kite/k'), 'status')).toThrow(NotModelled);
  });

  test('is completed from its objects when its CRD has only a name', () => {
    const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'vmdisks.example.com');
    const cluster = clusterOf(crd, object('example.com/v1beta2', 'VMDisk', 'd'));
    expect(cluster.types.resolve('vmdisks')).toMatchObject({ kind: 'VMDisk', version: 'v1beta2', namespaced: false });
  });
});

describe('a CRD with several versions', () => {
  const versions = ['v1', 'v2alpha1', 'v2', 'v10beta1'].map((name) => ({ name, served: true, storage: name === 'v1' }));

  test('prefers the newest stable one, and serves each object in all', () => {
    const cluster = clusterOf(kiteCrd({}, { versions }), kite('k', { a: 1 }));
    expect(cluster.get(address(cluster, 'kite/k')).apiVersion).toBe('toys.example.com/v2');
    cluster.patch(address(cluster, 'kite/k'), 'merge', { spec: { a: 2 } });
    expect(cluster.objects().at(-1)).toMatchObject({ apiVersion: 'toys.example.com/v1', spec: { a: 2 } });
  });

  test('is not modelled where a webhook would convert', () => {
    const cluster = clusterOf(kiteCrd({}, { versions, conversion: { strategy: 'Webhook' } }), kite('k', {}));
    expect(cluster.get(address(cluster, 'kites.v1.toys.example.com/k')).spec).toEqual({});
    expect(() => cluster.get(address(cluster, 'kite/k'))).toThrow(NotModelled);
  });
});

test('a deleted CRD goes when the last finalizer of its objects does', () => {
  const held = { ...kite('k', {}), metadata: { name: 'k', finalizers: ['a.example/b'] } };
  const cluster = clusterOf(kiteCrd({ type: 'object' }), held);
  cluster.delete(address(cluster, 'crd/kites.toys.example.com'));
  expect(cluster.objects()).toHaveLength(2);
  cluster.patch(address(cluster, 'kite/k'), 'merge', { metadata: { finalizers: null } });
  expect([cluster.objects(), cluster.types.resolve('kite')]).toEqual([[], undefined]);
});

test('a seed whose kind cannot name a type is refused by name', () => {
  const seed = [{ apiVersion: 'v1', kind: 'ConfigMap.', metadata: { name: 'a' } }];
  expect(() => clusterOf(...seed)).toThrow('object a: "ConfigMap." in "v1" cannot be the name of a kind');
});
