import { releaseObjects } from '../../../fakes/helm/seed.ts';

const RBAC = 'rbac.authorization.k8s.io';
const object = (apiVersion, kind, metadata, rest = {}) => ({ apiVersion, kind, metadata, ...rest });
const configMap = (name, k, more = {}) => object('v1', 'ConfigMap', { name, ...more }, { data: { k } });
const role = (namespace, name, rules) => object(`${RBAC}/v1`, 'Role', { namespace, name }, { rules });
const template = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'main', image: 'x' }] } };
const workload = { spec: { replicas: 1, selector: { matchLabels: { a: 'b' } }, template } };

export const FILES = {
  'cm.json': configMap('c', '2'),
  'new.json': configMap('e', '1'),
  'list.json': { apiVersion: 'v1', kind: 'List', items: [configMap('e', '1'), configMap('f', '1')] },
  'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
  'chart/templates/a.yaml': `${JSON.stringify(configMap('{{ if eq .Release.Name `r` }}kept{{ else }}fresh{{ end }}', '3'))}\n`,
  'chart/templates/b.yaml': `{{ if .Values.slow }}${JSON.stringify(object('apps/v1', 'Deployment', { name: 'slow' }, workload))}{{ end }}\n`,
  'chart/templates/c.yaml': `{{ if .Values.hook }}${JSON.stringify(configMap('hook', '1', { annotations: { 'helm.sh/hook': 'pre-install' } }))}{{ end }}\n`,
};

/** By what a command mentions: the objects that it needs in its namespace. */
const NEEDS = [
  [/\bcm\b/, (namespace) => ['c', 'd'].map((name) => configMap(name, '1', { namespace, labels: { x: 'y' } }))],
  [
    /uninstall held/,
    (namespace) =>
      releaseObjects({
        namespace,
        name: 'held',
        manifest: [configMap('held', '1', { finalizers: ['example.com/hold'] })],
      }),
  ],
  [/^(?!helm).*\bheld\b/, (namespace) => [configMap('held', '1', { namespace, finalizers: ['example.com/hold'] })]],
  [/\bweb\b/, (namespace) => [object('apps/v1', 'Deployment', { namespace, name: 'web' }, workload)]],
  [/node-@/, (namespace) => [object('v1', 'Node', { name: `node-${namespace}` })]],
  [
    /drain/,
    (namespace) => [
      object(
        'v1',
        'Pod',
        { namespace, name: 'p' },
        { spec: { ...template.spec, nodeName: `node-${namespace}`, terminationGracePeriodSeconds: 0 } },
      ),
    ],
  ],
  [/=reader/, (namespace) => [role(namespace, 'reader', [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }])]],
  [
    /toys/,
    (namespace) => [
      object(
        `${RBAC}/v1`,
        'ClusterRole',
        { name: namespace, labels: { [`${RBAC}/aggregate-to-view`]: 'true' } },
        { rules: [{ apiGroups: [''], resources: ['toys'], verbs: ['get'] }] },
      ),
    ],
  ],
  [
    /^helm/,
    (namespace) => [
      ...releaseObjects({ namespace, name: 'r', status: 'superseded', manifest: [configMap('kept', '1')] }),
      ...releaseObjects({
        namespace,
        name: 'r',
        revision: 2,
        manifest: [configMap('kept', '2'), configMap('old', '2')],
      }),
    ],
  ],
];

export function stateOf({ run, allow }, namespace) {
  const objects = NEEDS.flatMap(([pattern, make]) => (pattern.test(run) ? make(namespace) : []));
  return [object('v1', 'Namespace', { name: namespace }), ...objects, ...(allow ? grant(allow, namespace) : [])];
}

/** `get,list pods NAME; watch secrets`, or `ClusterRole NAME`, for the account `default/hook`. */
function grant(allow, namespace) {
  const [, clusterRole] = /^ClusterRole (.*)/.exec(allow) ?? [];
  const rules = allow.split('; ').map((rule) => {
    const [verbs, resource, ...resourceNames] = rule.split(' ');
    return {
      apiGroups: ['', 'apps', RBAC, ...(resource === '*' ? ['*'] : [])],
      resources: [resource],
      verbs: verbs.split(','),
      resourceNames,
    };
  });
  const roleRef = { apiGroup: RBAC, kind: clusterRole ? 'ClusterRole' : 'Role', name: clusterRole ?? 'hook' };
  const subjects = [
    clusterRole
      ? { apiGroup: RBAC, kind: 'Group', name: 'system:serviceaccounts:default' }
      : { kind: 'ServiceAccount', namespace: 'default', name: 'hook' },
  ];
  const binding = object(`${RBAC}/v1`, 'RoleBinding', { namespace, name: 'hook' }, { roleRef, subjects });
  return clusterRole ? [binding] : [role(namespace, 'hook', rules), binding];
}
