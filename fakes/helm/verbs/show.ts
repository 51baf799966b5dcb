import { NotModelled } from '../../values/errors.ts';
import type { Verb } from '../call.ts';
import { FETCH_FLAGS, withHelmSession } from '../helm-session.ts';

const PARTS = ['all', 'chart', 'crds', 'readme', 'values'];

export const show: Verb = {
  summary: 'Shows a part of a local chart with your real helm',
  aliases: ['inspect'],
  usage: '[command] [CHART]',
  arity: [0, Infinity],
  flags: { both: FETCH_FLAGS },
  unmodelled: { both: '--jsonpath=string --repo=string --verify' },
  effect: 'none',
  async run(call) {
    const [part = '', chart, ...surplus] = call.flags.args;
    if (!PARTS.includes(part) || chart === undefined || surplus.length > 0)
      throw new NotModelled(['helm show', ...call.flags.args].join(' '));
    await withHelmSession(call, chart, async (session) =>
      call.stdout(await session.run(['show', part, session.chart])),
    );
  },
};
