import type { World } from '../../../tool.ts';
import { refuse } from '../../failure.ts';
import { readQuery, type Located } from '../../query.ts';
import type { Call, Verb } from '../../verb.ts';

/** How every subcommand of `rollout` finds its workloads. */
export function onWorkloads(run: (call: Call, world: World, located: Located) => Promise<void>) {
  return {
    check: ({ args, flags }) =>
      refuse([args.length === 0 && !flags.has('filename'), 'required resource not specified']),
    async plan(call) {
      const query = await readQuery(call, call.args, true);
      return { ...query.meaning, run: (world) => run(call, world, query.locate(world.api.types)) };
    },
  } satisfies Partial<Verb>;
}
