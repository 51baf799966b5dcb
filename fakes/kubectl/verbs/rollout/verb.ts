import type { World } from '../../../tool.ts';
import { refuse } from '../../failure.ts';
import { planQuery, type Located } from '../../targets/query.ts';
import type { Call, Verb } from '../../verb.ts';

/** How every subcommand of `rollout` finds its workloads. */
export function onWorkloads(run: (call: Call, world: World, located: Located) => Promise<void>) {
  return {
    check: ({ args, flags }) =>
      refuse([args.length === 0 && !flags.has('filename'), 'required resource not specified']),
    plan: planQuery((call, world, query) => run(call, world, query.locate(world.api.types)), {
      listsBareType: () => true,
    }),
  } satisfies Partial<Verb>;
}
