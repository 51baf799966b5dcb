import {
  app,
  backup,
  backups,
  bare,
  claim,
  deployment,
  GROUP,
  inNamespace,
  kubectl,
  marked,
  namespace,
  object,
  REFUSED,
  release,
  settings,
} from './objects.ts';

const OLD = [settings(), claim()];
const changes = (mark) => ({ old: app([mark(settings())]), new: app([mark(settings('new'))]) });
const ADD_AND_CHANGE = kubectl(
  `patch configmap settings -p '{"data":{"mode":"live","added":"live"}}'`,
  'label configmap settings team=shop',
);
const OTHER_CLASS = claim({ storageClassName: 'other' });
const FIRST_CLASS = claim({ storageClassName: 'first' });
const budget = (apiVersion) =>
  inNamespace(object(apiVersion, 'PodDisruptionBudget', 'web', { spec: { minAvailable: 1, selector: {} } }));

export const APPLYING = {
  'the server refuses an object': {
    old: app(OLD),
    new: app([namespace('NS-files'), settings('new'), settings('new', 'added'), REFUSED]),
  },
  'an object has an unknown field': { old: app(OLD), new: app([settings('new'), deployment({ replica: 2 })]) },
  'a custom resource has an unknown field': {
    old: app(OLD),
    new: app([settings('new'), release('1.0.0', { value: {} })]),
  },
  'an object has an unknown field and a wrong type': {
    old: app(OLD),
    new: app([deployment({ replica: 2, paused: 'no' })]),
  },
  'a namespace is missing': { old: app(OLD), new: app([settings('new'), claim({ namespace: 'NS-files' })]) },
  'an object has no namespace': { old: app(OLD), new: app([settings('new'), bare(claim())]) },
  'a number stands where text belongs': { old: app(OLD), new: app([settings(5)]) },
  'a custom resource comes with its CRD': { old: app([settings()]), new: app([backup(), backups(), settings()]) },
  'a custom resource gets another apiVersion': {
    old: app([backups(['v1', 'v2']), backup()]),
    new: app([backups(['v1', 'v2']), backup('v2', 2)]),
  },
  'an apiVersion is no longer served': {
    old: app([settings(), budget('policy/v1')]),
    new: app([settings('new'), budget('policy/v1beta1')]),
  },
  'an immutable field changes': { old: app([settings(), FIRST_CLASS]), new: app([settings('new'), OTHER_CLASS]) },
  'force replaces a Deployment': {
    old: app([deployment()], { force: true }),
    new: app([deployment({ app: 'shop' })], { force: true }),
  },
  'an annotation forces a claim': { old: app([FIRST_CLASS]), new: app([marked(OTHER_CLASS, 'force', 'enabled')]) },
  'force meets a claim that is invalid': {
    old: app([claim()], { force: true }),
    new: app([claim({ accessModes: ['Sometimes'] })], { force: true }),
  },
  'force replaces a claim that may not be pruned': {
    old: app([marked(FIRST_CLASS, 'prune', 'disabled')], { force: true }),
    new: app([marked(OTHER_CLASS, 'prune', 'disabled')], { force: true }),
  },
  'kubectl adds and changes fields': { old: app([settings()]), migration: ADD_AND_CHANGE },
  'kubectl adds and changes fields, with ssa: merge': {
    old: app([marked(settings(), 'ssa', 'merge')]),
    migration: ADD_AND_CHANGE,
  },
  'another field manager adds a field': {
    old: app([settings()]),
    new: app([settings('new')]),
    migration: kubectl(`patch configmap settings --field-manager=mine -p '{"data":{"mode":"live","added":"live"}}'`),
  },
  'kubectl scales a Deployment that has no replicas in git': {
    old: app([deployment()]),
    migration: kubectl('scale deployment web --replicas=2', 'annotate deployment web note=scaled'),
  },
  'kubectl deletes an object': { old: app([settings()]), migration: kubectl('delete configmap settings') },
  'git takes over an object that kubectl made': {
    old: app([claim()]),
    new: app([claim(), settings('new')]),
    migration: kubectl('create configmap settings --from-literal=mode=live --from-literal=added=live'),
  },
  'a field leaves git': {
    old: app([{ ...settings(), data: { mode: 'old', more: 'old' } }, deployment({ replicas: 2 })]),
    new: app([settings(), deployment()]),
  },
  'reconcile is disabled on the live object': {
    ...changes((each) => each),
    migration: kubectl(`annotate configmap settings ${GROUP}/reconcile=disabled`),
  },
  'ssa: ignore is in git': changes((each) => marked(each, 'ssa', 'Ignore')),
  'ssa: IfNotPresent is in git': changes((each) => marked(each, 'ssa', 'IfNotPresent')),
};
