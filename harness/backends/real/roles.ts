import { pathOf } from '../../../fakes/rest/paths.ts';
import { hasReason, NotModelled } from '../../../fakes/values/errors.ts';
import { distinct } from '../../../fakes/values/groups.ts';
import { equal, type KubeObject } from '../../../fakes/values/json.ts';
import { objectName } from '../../objects/reference.ts';
import { objectsAt, textAt } from '../../../fakes/values/paths.ts';
import { setTimeout } from 'node:timers/promises';
import type { Account } from '../../attempt/cluster-call.ts';
import { RBAC_GROUP, rightsIn, rulesOf } from '../../attempt/rights/rules.ts';
import type { Client } from './client.ts';

/** The server's authorizer learns of a role through a watch, a moment after it is written. */
const AUTHORIZER_LAG_MS = 100;

const pathFor = (kind: string, namespace?: string, name?: string) =>
  pathOf({ group: RBAC_GROUP, version: 'v1', plural: `${kind.toLowerCase()}s` }, namespace, name);

/** Creates an account's extra roles, and fills in aggregated ones, since no controller does that here. */
export async function prepareRoles(client: Client, { roles }: Account): Promise<void> {
  let hasWritten = false;
  const create = (path: string, object: KubeObject) =>
    client.send('POST', path, object).then(
      () => (hasWritten = true),
      (error: Error) => hasReason(error, 'AlreadyExists') || Promise.reject(error),
    );
  for (const role of roles) {
    const { namespace, name } = role.metadata;
    const [stored] = await client.read(pathFor(role.kind, namespace, name));
    if (stored && !role.aggregationRule && !equal(meaningOf(stored), meaningOf(role)))
      throw new NotModelled(
        `two versions of ${objectName(role)} on the real backend: the state's, and that of \`roles\``,
      );
    if (stored) continue;
    if (namespace)
      await create('/api/v1/namespaces', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    await create(pathFor(role.kind, namespace), role);
  }
  const clusterRoles = await client.read(pathFor('ClusterRole'));
  for (const role of clusterRoles.filter(({ aggregationRule }) => aggregationRule)) {
    const rules = distinct(
      rulesOf(role, () => clusterRoles),
      (rule) => JSON.stringify(rule),
    );
    if (rules.length <= objectsAt(role, 'rules').length) continue;
    await client.send('PATCH', pathFor('ClusterRole', undefined, role.metadata.name), { rules });
    hasWritten = true;
  }
  if (hasWritten) await setTimeout(AUTHORIZER_LAG_MS);
}

/** What a role or binding says, without the server's defaults. */
function meaningOf(object: KubeObject): string[] {
  const subjects = objectsAt(object, 'subjects').map(({ kind, name, namespace }) => [kind, name, namespace || '']);
  return [...rightsIn(objectsAt(object, 'rules')), ...subjects, textAt(object, 'roleRef.name')].map((part) =>
    JSON.stringify(part),
  );
}
