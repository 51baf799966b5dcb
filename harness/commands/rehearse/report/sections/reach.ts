import { reachText, unreachedLines } from '../../../../report/reach.ts';
import type { ClusterReport } from '../../result/document.ts';
import type { Line, Section } from './line.ts';

/** The migrations that passed without running all their writes. One that failed has an obvious reason. */
export function reachSection({ migrations }: ClusterReport): Section {
  const lines = migrations.flatMap(({ name, exit, reach }): Line[] =>
    exit === 0 && reach && reach.writes.ran < reach.writes.total
      ? [{ text: `${name}: ${reachText(reach)}`, objects: [], hints: unreachedLines(reach, 3) }]
      : [],
  );
  return { title: 'Not run in full', severity: 'notice', count: lines.length, lines };
}
