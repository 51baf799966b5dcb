import {
  app,
  backup,
  backups,
  CHARTS,
  claim,
  deleteApp,
  GROUP,
  kubectl,
  kustomization,
  marked,
  namespace,
  patchApp,
  release,
  settings,
  bare,
} from './objects.ts';

const ALL = [settings(), claim()];
const NOTHING = { cluster: [] };
const leaves = (each, migration) => ({ old: app([settings(), each]), new: app([settings()]), migration });
const deleted = (spec) => ({ old: app(ALL, spec), new: NOTHING });
const KEPT = marked(claim(), 'prune', 'disabled');

const STORE = { '1.0.0': [bare(settings()), bare(claim())], '2.0.0': [bare(settings('new'))] };
const installing = (version, spec) => app([CHARTS, release(version, spec)]);

export const PRUNING = {
  'a claim leaves git': leaves(claim()),
  'a claim leaves git, and prune is off': { old: app(ALL, { prune: false }), new: app([settings()], { prune: false }) },
  'prune is turned on in the revision that drops a claim': { old: app(ALL, { prune: false }), new: app([settings()]) },
  'prune is turned off in the revision that drops a claim': { old: app(ALL), new: app([settings()], { prune: false }) },
  'prune is turned on later': { old: app(ALL, { prune: false }), new: app(ALL) },
  'a folder is emptied': { old: app(ALL), new: app([]) },
  'an annotation in git disables pruning': leaves(KEPT),
  'a label in git disables pruning': leaves(marked(claim(), 'prune', 'Disabled', 'labels')),
  'kubectl annotates a claim against pruning': leaves(claim(), kubectl(`annotate pvc data ${GROUP}/prune=disabled`)),
  'kubectl applies an annotation against pruning, server-side': leaves(
    claim(),
    `kubectl apply --server-side -f - <<END\n${JSON.stringify({ ...KEPT, spec: undefined })}\nEND`,
  ),
  'another field manager labels a claim against pruning': leaves(
    claim(),
    kubectl(`label pvc data ${GROUP}/prune=disabled --field-manager=mine`),
  ),
  'a claim with reconcile disabled leaves git': leaves(claim(), kubectl(`label pvc data ${GROUP}/reconcile=disabled`)),
  'a claim with ssa: IfNotPresent leaves git': leaves(marked(claim(), 'ssa', 'IfNotPresent')),
  "a claim with helm's keep leaves git": leaves({
    ...claim(),
    metadata: { ...claim().metadata, annotations: { 'helm.sh/resource-policy': 'keep' } },
  }),
  'a namespace is pruned around a claim that may not be': {
    old: app([settings(), namespace('NS-files'), marked(claim({ namespace: 'NS-files' }), 'prune', 'disabled')]),
    new: app([settings()]),
  },
  'a CRD is pruned under a resource that may not be': {
    old: app([settings(), backups(), marked(backup(), 'prune', 'disabled')]),
    new: app([settings()]),
  },
  'a Kustomization leaves git': { old: app([settings(), KEPT, claim({ name: 'files' })]), new: NOTHING },
  'a Kustomization that does not prune leaves git': deleted({ prune: false }),
  'deletionPolicy is Orphan': deleted({ deletionPolicy: 'Orphan' }),
  'deletionPolicy is Delete': deleted({ deletionPolicy: 'Delete', prune: false }),
  'deletionPolicy is WaitForTermination': deleted({ deletionPolicy: 'WaitForTermination', prune: false }),
  'deletionPolicy is MirrorPrune': deleted({ deletionPolicy: 'MirrorPrune' }),
  'a Kustomization that orphans leaves git, and its folder is emptied': {
    old: app(ALL, { deletionPolicy: 'Orphan' }),
    new: { ...NOTHING, app: [] },
  },
  'a parent leaves git': {
    old: { cluster: [kustomization('apps')], apps: [kustomization('shop')], shop: ALL },
    new: NOTHING,
  },
  'kubectl deletes a Kustomization': { old: app(ALL), migration: deleteApp },
  'kubectl suspends a Kustomization and deletes it': {
    old: app(ALL),
    migration: `${patchApp({ suspend: true })}\n${deleteApp}`,
  },
  'git suspends a Kustomization in the revision that drops a claim': {
    old: app(ALL),
    new: app([settings('new')], { suspend: true }),
  },
  'a Kustomization is suspended from the start, and resumed': { old: app(ALL, { suspend: true }), new: app(ALL) },
  'the flux CLI has suspended a Kustomization': {
    ...leaves(claim()),
    migration: `${patchApp({ suspend: true })} --field-manager=flux`,
  },
  'kubectl has suspended a Kustomization': leaves(claim(), patchApp({ suspend: true })),
  'a HelmRelease with a claim is pruned': { charts: STORE, old: installing('1.0.0'), new: app([CHARTS]) },
  'a pin is bumped to a chart without the claim': { charts: STORE, old: installing('1.0.0'), new: installing('2.0.0') },
  'a pin stays while the values change': {
    charts: STORE,
    old: installing('1.0.0'),
    new: installing('1.0.0', { values: { unused: true } }),
  },
};
