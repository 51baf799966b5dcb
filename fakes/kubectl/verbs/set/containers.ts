import { applyPatch } from '../../../cluster/patch/apply-patch.ts';
import { objectsAt, withValue } from '../../../cluster/paths.ts';
import { equal, type JsonObject } from '../../../cluster/value.ts';
import type { World } from '../../../tool.ts';
import { collect, Failure, prefixed, throwAll } from '../../failure.ts';
import { printer } from '../../output.ts';
import type { Query } from '../../query.ts';
import { checkTyped } from '../../typed.ts';
import type { Call } from '../../verb.ts';
import { type Found, gather } from '../../visit.ts';

const TEMPLATE = 'spec.template.spec';
const POD_SPECS = new Map([
  ['CronJob', `spec.jobTemplate.${TEMPLATE}`],
  ['Pod', 'spec'],
  ...['DaemonSet', 'Deployment', 'Job', 'ReplicaSet', 'ReplicationController', 'StatefulSet'].map(
    (kind) => [kind, TEMPLATE] as const,
  ),
]);

/** Gives the fields to set in each container. What it adds to `errors` fails the call, but not the other changes. */
type Edit = (containers: JsonObject[], found: Found, errors: Error[]) => (container: JsonObject) => JsonObject;

export async function editContainers(call: Call, world: World, query: Query, what: string, edit: Edit): Promise<void> {
  const print = await printer(call, world, { typed: true });
  const { found, errors } = await gather(call, world.api, query.locate(world.api.types), { fetch: 'all' });
  throwAll(errors);
  for (const { type } of found) checkTyped(type);
  for (const each of found) {
    await collect(errors, () => {
      const { type, name, object } = each;

      const path = POD_SPECS.get(type.kind);
      if (!path) {
        const cause = `the object is not a pod or does not have a pod template: *${type.version}.${type.kind}`;
        throw new Failure(`error: ${type.plural}/${name} ${cause}\n`);
      }
      const lists = ['containers', 'initContainers'].map((key) => [key, objectsAt(object, `${path}.${key}`)] as const);
      const change = edit(
        lists.flatMap(([, containers]) => containers),
        each,
        errors,
      );
      const changed = lists.flatMap(([key, containers]): [string, JsonObject[]][] => {
        const edited = containers.map((container) => ({ ...container, ...change(container) }));
        return equal(edited, containers) ? [] : [[key, [...edited, { $patch: 'replace' }]]];
      });
      if (changed.length === 0) return;
      const patch = withValue({}, path, Object.fromEntries(changed));
      const send = () => world.api.patch(each, 'strategic', patch, call.write).object;
      const result =
        call.dryRun === 'client'
          ? applyPatch(type, object, 'strategic', patch)
          : prefixed(`failed to patch ${what} update to pod template: `, send);
      print(result, `${what} updated`);
    });
  }
  throwAll(errors);
}
