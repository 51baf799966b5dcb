import { describeResource } from '../../cluster/api.ts';
import { at } from '../../values/json.ts';
import { quote } from '../../go/quote.ts';
import { refuse, throwAll, usageFailure } from '../failure.ts';
import { printer } from '../output.ts';
import { readQuery } from '../query.ts';
import { DRY_RUN, SELECTOR, type Call, type Verb } from '../verb.ts';
import { gather } from '../visit.ts';

export const cordon = scheduling('cordon', 'Marks nodes as unschedulable', true);
export const uncordon = scheduling('uncordon', 'Marks nodes as schedulable', false);

/** The arguments of a command whose bare names are nodes. */
export function nodeArgs({ args, flags }: Call): string[] {
  return flags.string('selector') !== '' ? ['nodes'] : args.map((arg) => (arg.includes('/') ? arg : `nodes/${arg}`));
}

function scheduling(name: string, summary: string, unschedulable: boolean): Verb {
  return {
    summary,
    flags: `${DRY_RUN} ${SELECTOR}`,
    effect: 'write',
    check(call) {
      const { args, flags } = call;
      if (args.length === 0 && !flags.has('selector')) throw usageFailure(call, `USAGE: ${name} NODE [flags]`);
      if (args.length > 0 && flags.string('selector') !== '') {
        throw usageFailure(call, 'error: cannot specify both a node name and a --selector option');
      }
    },
    async plan(call) {
      const query = await readQuery(call, nodeArgs(call));
      const patch = { spec: { unschedulable: unschedulable || null } };
      return {
        ...query.meaning,
        payload: patch,
        async run(world) {
          const print = await printer(call, world);
          const { found, errors } = await gather(call, world.api, query.locate(world.api.types));
          throwAll(errors.slice(0, 1));
          for (const { type } of found) {
            refuse([type.kind !== 'Node', `expected resource of type node, got ${quote(describeResource(type))}`]);
          }
          for (const node of found) {
            const isAlready = (at(node.object, 'spec', 'unschedulable') ?? false) === unschedulable;
            if (!isAlready && call.dryRun !== 'client') world.api.patch(node, 'strategic', patch, call.write);
            print(node.object, `${isAlready ? 'already ' : ''}${name}ed`);
          }
        },
      };
    },
  };
}
