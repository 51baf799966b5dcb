import { expect, test } from 'vitest';
import { address, clusterOf, object } from '../objects.ts';

test("the server's own roles stay out of lists and saved states, and give way to the state's", () => {
  const cluster = clusterOf(object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'view'));
  const names = (objects) => objects.map(({ metadata }) => metadata.name).filter((name) => !name.includes(':'));
  const type = cluster.types.resolve('clusterroles');
  expect(cluster.get(address(cluster, 'clusterrole/edit')).rules).toContainEqual(
    expect.objectContaining({ apiGroups: ['batch'], verbs: ['get', 'list', 'watch'] }),
  );
  expect(names(cluster.list(type))).toEqual(['view']);
  expect(names(cluster.objects())).toEqual(['view']);
  expect(names(cluster.list(type, { own: true }))).toEqual(['view', 'cluster-admin', 'admin', 'edit']);
});
