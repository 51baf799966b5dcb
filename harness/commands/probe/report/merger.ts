import { distinct, groupBy } from '../../../../fakes/values/groups.ts';
import type { Merger } from '../../../shard/results.ts';
import {
  documentSchema,
  exitCodeOf,
  type Finding,
  messageOf,
  type ProbeDocument,
  withStaleAcceptances,
} from './document.ts';
import { FORMATS } from './formats.ts';

export const merger: Merger<ProbeDocument> = {
  schema: documentSchema,
  merge(parts) {
    const sum = <T>(items: T[], count: (item: T) => number) => items.reduce((total, item) => total + count(item), 0);
    const order = ({ triggers }: Finding) => triggers[0]?.order ?? 0;
    const found = parts.flatMap(({ findings }) => findings).filter(({ triggers }) => triggers.length > 0);
    const document = withStaleAcceptances({
      version: 1,
      command: 'probe',
      findings: groupBy(
        found.sort((a, b) => order(a) - order(b)),
        ({ id }) => id,
      ).map(joined),
      // Every shard makes the clean runs.
      inconclusive: distinct(
        parts.flatMap(({ inconclusive }) => inconclusive),
        (doubt) => JSON.stringify(doubt),
      ),
      acceptances: groupBy(
        parts.flatMap(({ acceptances }) => acceptances),
        ({ id }) => id,
      ).map((group) => ({
        ...group[0],
        matched: sum(group, ({ matched }) => matched),
        untried: sum(group, ({ untried }) => untried),
      })),
      tried: Object.fromEntries(
        groupBy(
          parts.flatMap(({ tried }) => Object.entries(tried)),
          ([probe]) => probe,
        ).map((group) => [group[0][0], sum(group, ([, count]) => count)]),
      ),
      notes: [...new Set(parts.flatMap(({ notes }) => notes))],
    });
    return {
      exitCode: exitCodeOf(document),
      formats: { text: () => FORMATS.text(document), json: () => FORMATS.json(document) },
    };
  },
};

function joined(group: [Finding, ...Finding[]]): Finding {
  const finding = {
    ...group[0],
    triggers: group.flatMap(({ triggers }) => triggers).sort((a, b) => a.order - b.order),
  };
  return { ...finding, message: messageOf(finding) };
}
