/** The parts of the pairs' charts. `NS` becomes the namespace that a version of a pair has to itself. */
export const object = (apiVersion, kind, name, rest = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...rest,
});

export const annotated = (each, annotations) => ({ ...each, metadata: { ...each.metadata, annotations } });
export const kept = (each) => annotated(each, { 'helm.sh/resource-policy': 'keep' });
export const keepLive = (name) => `kubectl -n NS annotate ${name} helm.sh/resource-policy=keep`;

const claimSpec = (storage, more) => ({
  accessModes: ['ReadWriteOnce'],
  resources: { requests: { storage } },
  ...more,
});
export const claim = ({ name = 'data', size = '2Gi', namespace, ...spec } = {}) =>
  object('v1', 'PersistentVolumeClaim', name, { spec: claimSpec(size, spec) }, { namespace });

export const settings = (data = { mode: 'old' }, name = 'settings') => object('v1', 'ConfigMap', name, { data });
export const database = (name = 'db') => object('example.com/v1', 'Database', name, { spec: { size: 1 } });

export const crd = (group, kind, versions = ['v1']) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${kind.toLowerCase()}s.${group}`, {
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural: `${kind.toLowerCase()}s` },
      versions: versions.map((name, i) => ({
        ...{ name, served: true, storage: i === 0 },
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      })),
    },
  });

const pods = (app, spec) => ({
  selector: { matchLabels: { app } },
  template: { metadata: { labels: { app } }, spec: { containers: [{ name: 'main', image: 'shop:1' }], ...spec } },
});
export const deployment = ({ app = 'web', pod, ...spec } = {}) =>
  object('apps/v1', 'Deployment', 'web', { spec: { ...pods(app, pod), ...spec } });

export const statefulSet = ({ name = 'db', size = '1Gi', policy, ...spec } = {}) =>
  object('apps/v1', 'StatefulSet', name, {
    spec: {
      ...pods(name),
      serviceName: name,
      // No pod becomes ready on the real side, so none may wait for another.
      podManagementPolicy: 'Parallel',
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec(size) }],
      persistentVolumeClaimRetentionPolicy: policy,
      ...spec,
    },
  });

export const create = (each) => `kubectl -n NS create -f - <<END\n${JSON.stringify(each)}\nEND`;

/** What a database's operator would do. */
export const createClaimOf = (name) => {
  const uid = `$(kubectl -n NS get database ${name} -o 'jsonpath={.metadata.uid}')`;
  const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Database', name, uid }];
  return create({ ...claim(), metadata: { name: `${name}-1`, ownerReferences } });
};

export const release = (name, { chart = name, ...spec } = {}) =>
  object(
    'helm.toolkit.fluxcd.io/v2',
    'HelmRelease',
    name,
    {
      spec: {
        interval: '5m',
        chart: { spec: { chart, sourceRef: { kind: 'GitRepository', name: 'charts' } } },
        ...spec,
      },
    },
    { namespace: 'NS' },
  );

export const patchRelease = (spec, name = 'app') =>
  `kubectl -n NS patch hr ${name} --type merge -p '${JSON.stringify({ spec })}'`;
