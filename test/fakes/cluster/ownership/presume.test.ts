import { expect, test } from 'vitest';
import { applyAndMigrate } from '../../../../fakes/cluster/ownership/migrate.ts';
import { address, clusterOf, DUMPED, object } from '../objects.ts';

const HELM = { annotations: { 'meta.helm.sh/release-name': 'r' } };
const FLUX = { ...HELM, labels: { 'helm.toolkit.fluxcd.io/name': 'r' } };
const KUSTOMIZE = { labels: { 'kustomize.toolkit.fluxcd.io/name': 'k' } };
const OPERATOR = { ownerReferences: [{ apiVersion: 'a.io/v1', kind: 'A', name: 'a', uid: 'u', controller: true }] };

const map = (data, metadata = {}) => object('v1', 'ConfigMap', 'c', { metadata, data });
const dumpOf = (data, marks) => clusterOf(map(data, { ...DUMPED, ...marks }));
const apply = (cluster, config, options) =>
  applyAndMigrate(cluster, address(cluster, `${config.kind}/c`), config, options).object;
const upgrade = (cluster, from, to, isCurrent = true) =>
  apply(cluster, map(to, HELM), { fieldManager: 'helm', lastApplied: { config: map(from), isCurrent } }).data;

test.for([
  ['kubectl', {}],
  ['helm', HELM],
  ['helm-controller', FLUX],
  ['kustomize-controller', KUSTOMIZE],
])('%s may change a dumped object that may be its own', ([fieldManager, marks]) => {
  expect(apply(dumpOf({ a: '1' }, marks), map({ a: '2' }, marks), { fieldManager }).data).toEqual({ a: '2' });
});

test.for([
  ['kubectl', 'helm', HELM, {}],
  ['kubectl', 'kustomize-controller', KUSTOMIZE, {}],
  ['kubectl', 'controller', OPERATOR, {}],
  ['helm', 'helm-controller', FLUX, HELM],
  ['helm', 'unknown', {}, HELM],
])('%s conflicts with %s, which must have written the dumped object', ([fieldManager, owner, marks, own]) => {
  const change = (force) => apply(dumpOf({ a: '1' }, marks), map({ a: '2' }, own), { fieldManager, force });
  expect(() => change(false)).toThrow(`conflict with "${owner}" using v1: .data.a`);
  expect(change(true).data).toEqual({ a: '2' });
});

test('a default has no sure owner', () => {
  const service = (spec, metadata) =>
    object('v1', 'Service', 'c', { metadata, spec: { ports: [{ port: 80 }], ...spec } });
  const change = (from, to) =>
    apply(clusterOf(service({ sessionAffinity: from }, { ...DUMPED, ...HELM })), service({ sessionAffinity: to }), {});
  expect(change('None', 'ClientIP').spec.sessionAffinity).toBe('ClientIP');
  expect(() => change('ClientIP', 'None')).toThrow('.spec.sessionAffinity');
});

test('helm removes what its last manifest named, and keeps the rest', () => {
  const cluster = dumpOf({ a: '1', b: '1', theirs: '1' }, HELM);
  expect(upgrade(cluster, { a: '1', b: '1' }, { a: '2' })).toEqual({ a: '2', theirs: '1' });
});

test('a value that differs from the last manifest belongs to another, unless a failed upgrade may have written it', () => {
  const change = (isCurrent) => upgrade(dumpOf({ a: 'edited' }, HELM), { a: '1' }, { a: '2' }, isCurrent);
  expect(() => change(true)).toThrow('conflict with "unknown" using v1: .data.a');
  expect(change(false)).toEqual({ a: '2' });
});

test('what a script writes has an owner, also in a cluster that is seeded from this one', () => {
  const cluster = dumpOf({ a: '1', b: '1' }, HELM);
  cluster.patch(address(cluster, 'cm/c'), 'merge', { data: { b: '2' } }, { fieldManager: 'kubectl-patch' });
  const next = (to) => upgrade(clusterOf(...cluster.objects()), { a: '1', b: '1' }, to);
  expect(() => next({ a: '2', b: '1' })).toThrow('1 conflict: conflict with "kubectl-patch" using v1: .data.b');
  expect(next({ a: '2', b: '2' })).toEqual({ a: '2', b: '2' });
});

test('the last-applied annotation says what kubectl wrote', () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(map({ a: '1', b: '1' })) };
  const change = (live, options = {}) => apply(dumpOf(live, { annotations }), map({ a: '2' }), options).data;
  expect(change({ a: '1', b: '1', theirs: '1' })).toEqual({ a: '2', theirs: '1' });
  expect(() => change({ a: 'edited', b: '1' })).toThrow('conflict with "unknown"');
  expect(() => change({ a: '1', b: '1' }, { fieldManager: 'other' })).toThrow('"kubectl-client-side-apply"');
});

test('a hand-written object does not turn into a dump when it is saved', () => {
  const saved = clusterOf(map({ a: '1' })).objects();
  expect(() => apply(clusterOf(...saved), map({ a: '2' }), {})).toThrow('conflict with "seatrial"');
});
