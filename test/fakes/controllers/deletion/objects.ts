export const HELD = { finalizers: ['example.com/hold'] };
export const DELETED = { deletionTimestamp: '2024-01-01T00:00:00Z' };

export const object = (apiVersion, kind, name, metadata = {}, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop', uid: `uid-${name}`, ...metadata },
  ...rest,
});
export const configMap = (name, metadata) => object('v1', 'ConfigMap', name, metadata);
export const database = (name, metadata) => object('example.com/v1', 'Database', name, metadata);
export const namespace = (name, metadata, rest) =>
  object('v1', 'Namespace', name, { namespace: undefined, ...metadata }, rest);

export const SIZE = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
export const claim = (name, metadata) => object('v1', 'PersistentVolumeClaim', name, metadata, { spec: SIZE });

export function pod(name, claimName, metadata) {
  const volumes = claimName && [{ name: 'data', persistentVolumeClaim: { claimName } }];
  const spec = { nodeName: 'worker', containers: [{ name: 'app', image: 'app' }], volumes };
  return object('v1', 'Pod', name, metadata, { spec });
}

/** The metadata of an object that these own. */
export const ownedBy = (...owners) => ({
  ownerReferences: owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({
    apiVersion,
    kind,
    name,
    uid,
    blockOwnerDeletion: true,
  })),
});
