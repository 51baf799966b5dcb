import { expect, test } from 'vitest';
import { chain, object, rehearse, stamp } from '../fleet.ts';

test('a loss in a migration comes with a case that passes once the migration is mended', async () => {
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'db' }];
  const claim = object('PersistentVolumeClaim', 'shop/db-1', { metadata: { ownerReferences } });
  const state = [stamp(1), object('ConfigMap', 'shop/db'), claim, object('ConfigMap', 'mall/other')];
  const { cluster, seatrial, read, write } = await rehearse(chain({ 1: 'kubectl delete cm db -n shop' }), state);
  const { repro } = cluster.findings.find(({ type }) => type === 'data-loss');
  expect(read(repro)).not.toContain('mall');
  expect((await seatrial(['run', repro])).stdout).toContain('PersistentVolumeClaim/shop/db-1 is lost');
  write('m/1', chain({ 1: 'kubectl delete cm db -n shop --cascade=orphan' })['m/1']);
  expect((await seatrial(['run', repro])).exitCode).toBe(0);
});
