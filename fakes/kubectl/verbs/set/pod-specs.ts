import { applyPatch } from '../../../cluster/patch/apply-patch.ts';
import { objectAt, withValue } from '../../../values/paths.ts';
import { POD_SPECS } from '../../../cluster/rules/pods/pod-spec.ts';
import type { JsonObject } from '../../../values/json.ts';
import type { World } from '../../../tool.ts';
import { collect, Failure, prefixed, throwAll } from '../../failure.ts';
import { printer } from '../../output/output.ts';
import type { Query } from '../../targets/query.ts';
import { checkTyped } from '../../targets/typed.ts';
import type { Call } from '../../verb.ts';
import { gather, type Found } from '../../targets/visit.ts';

export interface Wording {
  /** What kubectl says that it did: `image updated`. */
  operation: string;
  /** What kubectl puts before the server's refusal. */
  failure: string;
}

interface PodSpecEdit extends Wording {
  /** The strategic merge patch of the pod's spec, if any. What it adds to `errors` fails the call, but not the other changes. */
  patch(spec: JsonObject, found: Found, errors: Error[]): JsonObject | undefined;
}

export async function editPodSpecs(call: Call, world: World, query: Query, edit: PodSpecEdit): Promise<void> {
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
      const change = edit.patch(objectAt(object, path), each, errors);
      if (!change) return;
      const patch = withValue({}, path, change);
      const send = () => world.api.patch(each, 'strategic', patch, call.write).object;
      print(
        call.dryRun === 'client' ? applyPatch(type, object, 'strategic', patch) : prefixed(edit.failure, send),
        edit.operation,
      );
    });
  }
  throwAll(errors);
}
