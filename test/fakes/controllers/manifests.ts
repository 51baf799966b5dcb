const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });

export const podSpec = (spec = {}) => ({ containers: [{ name: 'main', image: 'app:1' }], ...spec });
export const mounting = (claimName) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });

export function workload(kind, name, spec = {}, inPod = {}) {
  const template = { metadata: { labels: { app: name } }, spec: podSpec(inPod) };
  return object('apps/v1', kind, name, { spec: { selector: { matchLabels: { app: name } }, template, ...spec } });
}

export const deployment = (name, spec, inPod) => workload('Deployment', name, spec, inPod);

export function statefulSet(name, spec = {}) {
  const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claim('data').spec }];
  return workload('StatefulSet', name, { serviceName: name, volumeClaimTemplates, ...spec });
}

export function job(name, spec = {}, restartPolicy = 'Never') {
  return object('batch/v1', 'Job', name, { spec: { template: { spec: podSpec({ restartPolicy }) }, ...spec } });
}

export const pod = (name, spec, metadata) => ({
  ...object('v1', 'Pod', name, { spec: podSpec(spec) }),
  metadata: { name, ...metadata },
});

export const node = (name, labels = {}, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels },
  spec,
});

export function claim(name, spec = {}, storage = '1Gi') {
  const own = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } }, ...spec };
  return object('v1', 'PersistentVolumeClaim', name, { spec: own });
}

export function volume(name, spec = {}, storage = '1Gi') {
  const own = {
    accessModes: ['ReadWriteOnce'],
    capacity: { storage },
    csi: { driver: 'csi.example.com', volumeHandle: name },
  };
  return object('v1', 'PersistentVolume', name, { spec: { ...own, ...spec } });
}

export const storageClass = (name, fields = {}) =>
  object('storage.k8s.io/v1', 'StorageClass', name, { provisioner: 'csi.example.com', ...fields });

export const budget = (app, spec) =>
  object('policy/v1', 'PodDisruptionBudget', app, { spec: { selector: { matchLabels: { app } }, ...spec } });

/** The status of a workload at rest, as a snapshot has it. */
export function atRest(resting) {
  const replicas = resting.spec.replicas ?? 1;
  const counts = { replicas, updatedReplicas: replicas, readyReplicas: replicas, availableReplicas: replicas };
  return { ...resting, status: { observedGeneration: 1, ...counts } };
}
