import { expect, test } from 'vitest';
import { needs } from '../../../../needs.ts';
import { chain, object, rehearse, stamp } from '../fleet.ts';

const unmatched = async (body, files) => {
  const state = [stamp(1), object('ConfigMap', 'a/settings')];
  const result = await rehearse({ ...chain({ 1: body }), ...files }, state, ['--with={complete: true}']);
  expect(result.exitCode).toBe(0);
  return result.messages('unmatched');
};

test('a call for several types misses only if it finds none of them', async () => {
  expect(await unmatched('kubectl -n a get cm,svc; kubectl -n a get pods,pvc')).toEqual([
    'no match: kubectl -n a get pods,pvc',
  ]);
});

needs('helm')('helm', () => {
  test('misses nothing when it installs a release that is not there yet', async () => {
    const body = `mkdir c; printf 'apiVersion: v2\\nname: c\\nversion: 1.0.0\\n' > c/Chart.yaml
      helm install one ./c; helm upgrade --install two ./c; helm list -n a`;
    expect(await unmatched(body)).toEqual(['no match: helm list -n a']);
  });
});
