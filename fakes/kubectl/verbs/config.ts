import { NotModelled } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import { parseYaml } from '../../encoding/yaml-read.ts';
import { toYaml } from '../../encoding/yaml-write.ts';
import { CONTEXT } from '../../tool.ts';
import { readFile } from '../files.ts';
import { formatOf, printer } from '../output.ts';
import { settled } from '../settled.ts';
import { PRINTING, type Call, type Verb } from '../verb.ts';

export const currentContext: Verb = {
  summary: `Always \`${CONTEXT}\``,
  flags: '',
  effect: 'none',
  plan: () => ({ targets: [], run: (world) => world.stdout(`${CONTEXT}\n`) }),
};

export const getContexts: Verb = {
  summary: 'The one context, with `-o name`',
  flags: '--no-headers -o,--output=string',
  effect: 'none',
  plan: ({ args, flags }) => ({
    targets: [],
    run(world) {
      if (flags.string('output') !== 'name' || args.length > 0) throw new NotModelled('get-contexts without -o name');
      world.stdout(`${CONTEXT}\n`);
    },
  }),
};

export const useContext: Verb = {
  summary: `Only to \`${CONTEXT}\``,
  aliases: ['use'],
  flags: '',
  effect: 'none',
  plan: ({ args }) => ({
    targets: [],
    run(world) {
      if (args.join(' ') !== CONTEXT) throw new NotModelled(`another context (${args.join(' ')})`);
      world.stdout(`Switched to context "${CONTEXT}".\n`);
    },
  }),
};

export const view: Verb = {
  summary: 'The kubeconfig that the script was given',
  flags: `${PRINTING} --flatten --minify --raw`,
  unmodelledFlags: '--merge',
  effect: 'none',
  async plan(call) {
    const config = await settled(() => readKubeconfig(call));
    return {
      targets: [],
      async run(world) {
        if (formatOf(call) === '') world.stdout(toYaml(config.take()));
        else (await printer(call, world))(config.take());
      },
    };
  },
};

export async function readKubeconfig(call: Call): Promise<JsonObject> {
  return parseYaml((await readFile(call, call.setting.kubeconfig)).toString()) as JsonObject;
}
