import {
  apps,
  bare,
  CHARTS,
  claim,
  kustomization,
  marked,
  namespace,
  REFUSED,
  release,
  settings,
  UNHEALTHY,
  deployment,
  backup,
  backups,
} from './objects.ts';

const [A, B] = [settings('old', 'a'), settings('old', 'b')];
const NEW_A = settings('new', 'a');
const after = (name) => ({ dependsOn: [{ name }] });

/** `a` depends on `b`, and changes. */
const depends = (objects, spec) => ({
  old: apps({ a: [A], b: [B] }, { a: after('b'), b: spec }),
  new: apps({ a: [NEW_A], b: [B, ...objects] }, { a: after('b'), b: spec }),
});
const checking = (name) => ({ healthChecks: [{ apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'NS', name }] });

const renamed = (objects, spec, [from, to] = ['a', 'b']) => ({
  old: { cluster: [kustomization(from, { path: './app', ...spec })], app: objects },
  new: { cluster: [kustomization(to, { path: './app', ...spec })], app: objects },
});
const moved = (objects, specs) => ({
  old: apps({ a: [A, ...objects], b: [B] }, specs),
  new: apps({ a: [A], b: [B, ...objects] }, specs),
});
const SHARED = apps({ a: [A, claim()], b: [B, claim()] });
const STORE = { '1.0.0': [bare(claim())], '2.0.0': [bare(claim()), bare(REFUSED)] };
/** The root holds the source, to which the recorder gives no status. */
const waitsForRelease = (version, first) => ({
  ...apps({ a: [first], b: [release(version)] }, { a: after('b'), b: { wait: true } }),
  'cluster/charts.yaml': [CHARTS],
});

export const ORDERING = {
  'a dependency fails': depends([REFUSED]),
  'a dependency is missing': { old: apps({ a: [A] }), new: apps({ a: [NEW_A] }, { a: after('absent') }) },
  'a dependency waits for a Deployment that gets ready': depends([deployment()], { wait: true }),
  'a dependency waits for a Deployment that never gets ready': depends([UNHEALTHY], { wait: true }),
  'a dependency does not wait for a Deployment that never gets ready': { ...depends([UNHEALTHY]), blocksPods: true },
  'a health check names nothing, and pruning comes before it': {
    old: apps({ a: [A, claim()] }),
    new: apps({ a: [NEW_A] }, { a: checking('absent') }),
  },
  'a health check names a Deployment that is pruned': {
    old: apps({ a: [A, deployment()] }, { a: checking('web') }),
    new: apps({ a: [A] }, { a: checking('web') }),
  },
  'a parent waits for a child that now depends on it': {
    old: { cluster: [kustomization('apps', { wait: true })], apps: [kustomization('shop')], shop: [A] },
    new: { cluster: [kustomization('apps', { wait: true })], apps: [kustomization('shop', after('apps'))], shop: [A] },
  },
  'two Kustomizations hold a claim, and the one that depends on the other drops it': {
    startsBackward: true,
    old: apps({ a: [A, claim()], b: [B, claim()] }, { a: after('b') }),
    new: apps({ a: [A], b: [B, claim()] }, { a: after('b') }),
  },
  'a dependency is suspended': {
    old: apps({ a: [A], b: [B] }, { a: after('b') }),
    new: apps({ a: [NEW_A], b: [B] }, { a: after('b') }),
    migration: `kubectl -n flux-system patch kustomization b --field-manager=flux --type merge -p '{"spec":{"suspend":true}}'`,
  },
  'two Kustomizations depend on each other': {
    old: apps({ a: [A] }),
    new: apps({ a: [A], b: [B], c: [claim()] }, { b: after('c'), c: after('b') }),
  },
  'a namespace and a CRD come from another Kustomization, without dependsOn': {
    old: apps({ a: [A], b: [B] }),
    new: apps({ a: [A, claim({ namespace: 'NS-files' }), backup()], b: [B, namespace('NS-files'), backups()] }),
  },
  'a parent waits for a child that fails': {
    old: { cluster: [kustomization('apps', { wait: true })], apps: [kustomization('shop')], shop: [A] },
    new: { cluster: [kustomization('apps', { wait: true })], apps: [kustomization('shop')], shop: [NEW_A, REFUSED] },
  },
  'a dependency waits for a HelmRelease that fails': {
    charts: STORE,
    old: waitsForRelease('1.0.0', A),
    new: waitsForRelease('2.0.0', NEW_A),
  },
  'a Kustomization is renamed': renamed([A, claim()]),
  'a Kustomization is renamed to an earlier name': renamed([A, claim()], {}, ['b', 'a']),
  'a Kustomization that orphans is renamed': renamed([A, claim()], { deletionPolicy: 'Orphan' }),
  'a Kustomization with a HelmRelease is renamed': { charts: STORE, ...renamed([CHARTS, release('1.0.0')]) },
  'a claim moves to another Kustomization': moved([claim()]),
  'a claim that may not be pruned moves': moved([marked(claim(), 'prune', 'disabled')]),
  'a claim moves to a dependency': moved([claim()], { a: after('b') }),
  'a claim moves to a dependent': moved([claim()], { b: after('a') }),
  'a claim moves from the root to a new Kustomization': { old: { cluster: [claim()] }, new: apps({ a: [claim()] }) },
  'a claim moves to the root': {
    old: apps({ a: [A, claim()] }),
    new: { ...apps({ a: [A] }), 'cluster/claim.yaml': [claim()] },
  },
  'two Kustomizations hold a claim, and the second drops it': { old: SHARED, new: apps({ a: [A, claim()], b: [B] }) },
  'two Kustomizations hold a claim, and the first drops it': {
    startsBackward: true,
    old: SHARED,
    new: apps({ a: [A], b: [B, claim()] }),
  },
  'a path moves': {
    old: apps({ a: [A, claim()] }),
    new: { cluster: [kustomization('a', { path: './moved' })], moved: [NEW_A, claim()] },
  },
  'a path moves, and the old folder keeps a part': {
    old: apps({ a: [A, claim()] }),
    new: { cluster: [kustomization('a', { path: './moved' })], a: [A], moved: [NEW_A, claim()] },
  },
  'a folder moves, and the path does not': {
    mistake: /^cluster\/objects.yaml:\d+: the path a of Kustomization a does not exist/,
    old: apps({ a: [A, claim()] }),
    new: { cluster: [kustomization('a')], moved: [A] },
  },
};
