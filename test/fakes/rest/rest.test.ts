import { expect, test } from 'vitest';
import { notFound } from '../../../fakes/cluster/refusals.ts';
import { parsePath, pathOf } from '../../../fakes/rest/paths.ts';
import { fromStatus, toStatus } from '../../../fakes/rest/status.ts';

const type = { group: 'rbac.authorization.k8s.io', version: 'v1', plural: 'roles' };

test('a path is read back as it was built', () => {
  expect(parsePath(pathOf(type, 'shop', 'a:b c'))).toEqual({ type, namespace: 'shop', name: 'a:b c' });
  expect(parsePath('/api/v1/namespaces/a/finalize')).toMatchObject({ name: 'a', subresource: 'finalize' });
  expect(['/version', '/apis/apps/v1'].map(parsePath)).toEqual([undefined, undefined]);
});

test('a refusal is read back from its Status', () => {
  const status = toStatus(notFound(type, 'a'));
  expect(status).toMatchObject({ status: 'Failure', reason: 'NotFound', details: { name: 'a' }, code: 404 });
  expect(toStatus(fromStatus(404, status))).toEqual(status);
});
