import { expect, test } from 'vitest';
import { NotModelled } from '../../../../fakes/values/errors.ts';
import { address, clusterOf, DUMPED, kite, kiteCrd } from '../objects.ts';

const CRD = 'crd/kites.toys.example.com';
const OLD = 'toys.example.com/v1beta1';
const version = (name, storage) => ({ ...kiteCrd({ type: 'object' }).spec.versions[0], name, storage });
const SWITCHED = [version('v1beta1', false), version('v1', true)];

const patch = (cluster, name, body, subresource?) =>
  cluster.patch(address(cluster, name), 'merge', body, { subresource });
const reseeded = (cluster) => clusterOf(...cluster.objects());

function withoutOldVersion(cluster) {
  patch(cluster, CRD, { status: { storedVersions: ['v1'] } }, 'status');
  patch(cluster, CRD, { spec: { versions: [version('v1', true)] } });
  return (name) => reseeded(cluster).get(address(cluster, `kite/${name}`)).metadata.name;
}

test('where an object is stored is known from one migration to the next, and no client sees the record', () => {
  const crd = kiteCrd({}, { versions: [version('v1beta1', true), version('v1', false)] });
  const first = clusterOf(crd, kite('forgotten', {}), kite('rewritten', {}));
  patch(first, CRD, { spec: { versions: SWITCHED } });
  const second = reseeded(first);
  patch(second, 'kite/rewritten', {});
  expect(JSON.stringify(second.get(address(second, CRD)))).not.toContain('seatrial/');

  const read = withoutOldVersion(reseeded(second));
  expect(read('rewritten')).toBe('rewritten');
  expect(() => read('forgotten')).toThrow(`request to convert CR from an invalid group/version: ${OLD}`);
});

test('a dump does not say where an object is stored, unless it was written after its CRD', () => {
  const crd = kiteCrd({}, { versions: SWITCHED });
  const dumped = (object, resourceVersion) => ({
    ...object,
    metadata: { ...object.metadata, ...DUMPED, resourceVersion },
  });
  const cluster = clusterOf(
    { ...dumped(crd, '50'), status: { storedVersions: ['v1beta1', 'v1'] } },
    dumped(kite('older', {}), '40'),
    dumped(kite('rewritten', {}), '41'),
    dumped(kite('newer', {}), '60'),
  );
  patch(cluster, 'kite/rewritten', {});
  const read = withoutOldVersion(cluster);
  expect(['rewritten', 'newer'].map(read)).toEqual(['rewritten', 'newer']);
  expect(() => read('older')).toThrow(NotModelled);
});

test('a hand-written object in an earlier storage version is stored there', () => {
  const crd = { ...kiteCrd({}, { versions: SWITCHED }), status: { storedVersions: ['v1beta1', 'v1'] } };
  const read = withoutOldVersion(clusterOf(crd, { ...kite('k', {}), apiVersion: OLD }));
  expect(() => read('k')).toThrow('invalid group/version');
});
