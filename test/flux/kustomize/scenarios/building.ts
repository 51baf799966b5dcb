import {
  app,
  bare,
  claim,
  deployment,
  inNamespace,
  kustomization,
  marked,
  namespace,
  object,
  REPOSITORY,
  ROOT,
  settings,
} from './objects.ts';

const KUSTOMIZE = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' };
const COMPONENT = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };

const nested = (objects) => ({ cluster: [kustomization('apps')], apps: [kustomization('shop')], shop: objects });
const withStorage = (components) => ({
  ...app([settings()], { components }),
  'storage/kustomization.yaml': [{ ...COMPONENT, resources: ['objects.yaml'] }],
  storage: [claim()],
});
const generating = (mode) => ({
  cluster: [kustomization('app')],
  'app/kustomization.yaml': [
    { ...KUSTOMIZE, namespace: 'NS', configMapGenerator: [{ name: 'settings', literals: [`mode=${mode}`] }] },
  ],
});
const moving = (targetNamespace) => ({
  ...app([bare(claim())], { targetNamespace }),
  'cluster/files.yaml': [namespace('NS-files')],
});

const variables = (data) => inNamespace(object('v1', 'ConfigMap', 'variables', { data }), 'flux-system');
const secrets = (stringData) => inNamespace(object('v1', 'Secret', 'secrets', { stringData }), 'flux-system');
const FROM_BOTH = [
  { kind: 'ConfigMap', name: 'variables' },
  { kind: 'Secret', name: 'secrets' },
];
const namedByVariable = (name) => ({
  ...app([claim({ name: '${name}' })], { postBuild: { substituteFrom: [FROM_BOTH[0]] } }),
  'cluster/variables.yaml': [variables({ name })],
});
const BOOTSTRAP = { 'cluster/flux.yaml': [REPOSITORY, ROOT] };

export const BUILDING = {
  'a nested Kustomization changes': { old: nested([settings(), claim()]), new: nested([settings('new')]) },
  'the root applies itself': {
    old: { ...BOOTSTRAP, ...app([settings(), claim()]) },
    new: { ...BOOTSTRAP, ...app([settings('new'), claim()]) },
  },
  'patches change one object and delete another': {
    old: app([deployment(), claim()]),
    new: app([deployment(), claim()], {
      patches: [
        { target: { kind: 'Deployment' }, patch: '- {op: add, path: /spec/replicas, value: 2}' },
        { patch: JSON.stringify({ ...claim(), spec: undefined, $patch: 'delete' }) },
      ],
    }),
  },
  'a component is dropped': { old: withStorage(['../storage']), new: withStorage([]) },
  'a generated ConfigMap gets a new name': { old: generating('old'), new: generating('new') },
  'targetNamespace changes': { old: moving('NS'), new: moving('NS-files') },
  'commonMetadata and a prefix are added': {
    old: app([settings()]),
    new: app([settings()], { namePrefix: 'my-', commonMetadata: { labels: { team: 'shop' } } }),
  },
  'a kustomization.yaml names a missing file': {
    mistake: /^app\/kustomization.yaml:\d+: gone.yaml does not exist/,
    old: app([settings(), claim()]),
    new: {
      ...app([settings('new')]),
      'app/kustomization.yaml': [{ ...KUSTOMIZE, resources: ['objects.yaml', 'gone.yaml'] }],
    },
  },
  'variables have defaults, and one object opts out': {
    old: app([settings()]),
    new: app(
      [
        settings('${mode:=default}-${other:=default}-$${mode}'),
        marked(settings('${mode}', 'raw'), 'substitute', 'disabled'),
      ],
      { postBuild: { substitute: { mode: 'given' } } },
    ),
  },
  'a default is not filled in where there are no variables': {
    old: app([settings()]),
    new: app([settings('${mode:=default}')], { postBuild: { substituteFrom: [{ ...FROM_BOTH[0], optional: true }] } }),
  },
  'a variable is missing': {
    mistake: /^app\/objects.yaml:\d+: .*absent/,
    old: app([settings()], { postBuild: { substitute: { mode: 'given' } } }),
    new: app([settings('new-${absent}')], { postBuild: { substitute: { mode: 'given' } } }),
  },
  'variables come from a ConfigMap, a Secret and the spec': {
    old: app([settings()]),
    new: {
      ...app([settings('${a}-${b}-${c}')], { postBuild: { substitute: { c: 'spec' }, substituteFrom: FROM_BOTH } }),
      'cluster/variables.yaml': [variables({ a: 'map', b: 'map', c: 'map' }), secrets({ b: 'secret', c: 'secret' })],
    },
  },
  'a variable renames a claim': { old: namedByVariable('data'), new: namedByVariable('files') },
  'the ConfigMap of variables is pruned': {
    old: namedByVariable('data'),
    new: { ...namedByVariable('data'), 'cluster/variables.yaml': [] },
  },
};
