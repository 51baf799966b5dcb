import fc from 'fast-check';
import { Cluster } from '../../../fakes/cluster/cluster.ts';

export const SEEDED = { seed: 20240304, numRuns: 150 };

/** What a real server gives each object. */
export const DUMPED = {
  uid: '3f2b8c1e-7d4a-4b6f-9e21-5a0c9d8e7f61',
  resourceVersion: '50',
  creationTimestamp: '2024-01-01T00:00:00Z',
};

export const clusterOf = (...seed) => new Cluster(deepFreeze(seed), () => Date.parse('2024-03-04T05:06:07Z'));

/** `address(cluster, 'hr/db')`, in the namespace `default`. */
export function address(cluster, reference) {
  const [type, name] = reference.split('/');
  return { type: cluster.types.resolve(type), namespace: 'default', name };
}

export const object = (apiVersion, kind, name, rest = {}) => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});

export const release = (name, rest) => object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, rest);
export const kite = (name, spec) =>
  object('toys.example.com/v1', 'Kite', name, { metadata: { namespace: 'default' }, spec });

export const kiteCrd = (spec, more = {}) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'kites.toys.example.com', {
    spec: {
      group: 'toys.example.com',
      scope: 'Namespaced',
      names: { kind: 'Kite', plural: 'kites' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
        },
      ],
      ...more,
    },
  });

/** Makes any change in place throw. */
export function deepFreeze(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** JSON objects over a few keys, so that two of them overlap, among them those that trouble JavaScript. */
export function documents(...scalars) {
  const key = fc.constantFrom('a', 'b', 'a/b', '~', '0', '__proto__', 'constructor');
  const scalar = fc.constantFrom(0, 7.1, '7.1', '', false, 2n ** 62n, ...scalars);
  const { document } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(scalar, { maxLength: 3 }), tie('document')),
    document: fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
  }));
  return document.map(deepFreeze);
}
