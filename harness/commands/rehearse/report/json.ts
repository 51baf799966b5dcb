import { stringifyJson } from '../../../../fakes/encoding/json.ts';
import { plainJson } from '../../../../fakes/values/text.ts';
import type { Shard } from '../../../shard/shard.ts';
import type { ClusterReport } from '../result/document.ts';
import { assumptions, overallVerdict, tally } from './summary/summary.ts';

export function jsonReport(clusters: ClusterReport[], shard?: Shard): string {
  const inconclusive = clusters.flatMap(({ name, findings }) =>
    findings
      .filter(({ type }) => type === 'inconclusive')
      .map(({ migration, message }) => ({ cluster: name, migration, message })),
  );
  const head = { version: 1, command: 'rehearse', shard, verdict: overallVerdict(clusters), summary: tally(clusters) };
  return `${plainJson(stringifyJson({ ...head, assumptions: assumptions(clusters), inconclusive, clusters }, 2))}\n`;
}
