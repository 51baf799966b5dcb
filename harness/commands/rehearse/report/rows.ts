import { changeName } from '../changes.ts';
import type { ClusterReport } from '../document.ts';
import type { FindingType } from '../verdict.ts';
import { fieldText } from './outline.ts';
import { oneLine } from '../../../report/text.ts';

/** The statuses that the page's list can be filtered by, the most serious first. */
export const ROW_STATUSES = {
  culprit: 'Aborts a migration',
  render: 'No longer renders',
  inconclusive: 'Inconclusive',
  downgrade: 'Downgrade',
  attention: 'Needs attention',
  delete: 'Deleted',
  warning: 'Warning',
  removed: 'Loses fields',
  image: 'New image',
  note: 'Note',
  created: 'Created',
  changed: 'Changed',
  unchanged: 'Untouched',
} satisfies Partial<Record<FindingType | 'created' | 'changed' | 'unchanged', string>>;
export type RowStatus = keyof typeof ROW_STATUSES;

const LONGEST_VALUE = 4000;

export interface Row {
  cluster: string;
  kind: string;
  namespace: string;
  name: string;
  outcomes: RowStatus[];
  /** Indexes into one shared table of lines, since most releases of a fleet have the same lines. */
  lines: number[];
}

/** A row for each release, and for each other object that changed or that a finding names. */
export function objectRows(clusters: ClusterReport[]): { rows: Row[]; lines: [type: string, text: string][] } {
  const lines = new Map<string, number>();
  const order = Object.keys(ROW_STATUSES);
  const rows = clusters.flatMap(({ name: cluster, findings, changes, unchanged }) => {
    const byName = new Map<string, Row>();
    function add(object: string, outcome: RowStatus, ...texts: [type: string, text: string][]): void {
      const [kind = '', ...place] = oneLine(object).split('/');
      const namespace = (place.length > 1 && place.shift()) || '';
      const name = place.join('/');
      const row = byName.get(object) ?? { cluster: oneLine(cluster), kind, namespace, name, outcomes: [], lines: [] };
      byName.set(object, row);
      if (!row.outcomes.includes(outcome)) row.outcomes.push(outcome);
      for (const [type, text] of texts) {
        const key = `${type}\n${oneLine(text)}`;
        row.lines.push(lines.get(key) ?? lines.set(key, lines.size).size - 1);
      }
    }
    for (const { type, message, objects } of findings) {
      // The diff shows what is removed.
      const texts: [string, string][] = type === 'removed' ? [] : [[type, message]];
      for (const object of type in ROW_STATUSES ? objects : []) add(object, type as RowStatus, ...texts);
    }
    for (const change of changes) {
      const diff = change.fields.map((field): [string, string] => ['diff', fieldText(field, LONGEST_VALUE)]);
      const by: [string, string][] = change.migrations.length > 0 ? [['by', change.migrations.join(', ')]] : [];
      add(changeName(change), change.change === 'deleted' ? 'delete' : change.change, ...diff, ...by);
    }
    for (const object of unchanged) add(object, 'unchanged');
    return [...byName.values()];
  });
  for (const { outcomes } of rows) outcomes.sort((a, b) => order.indexOf(a) - order.indexOf(b));
  const rank = ({ outcomes: [first = ''] }: { outcomes: string[] }) => order.indexOf(first);
  return {
    rows: rows.sort((a, b) => rank(a) - rank(b)),
    lines: [...lines.keys()].map((key) => key.split('\n') as [string, string]),
  };
}
