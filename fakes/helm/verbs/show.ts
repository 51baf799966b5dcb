import { NotModelled } from '../../values/errors.ts';
import type { Verb } from '../call.ts';
import { FETCH_FLAGS, locateChart } from '../chart-flags.ts';
import { runHelm } from '../engine/real-helm.ts';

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
    call.stdout(await runHelm(call, ['show', part, await locateChart(call, chart)]));
  },
};
