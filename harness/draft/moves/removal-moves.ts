import { identity } from '../../objects/reference.ts';
import { entriesUsedBy } from '../objects/entries.ts';
import type { DraftRun } from '../runner.ts';
import type { Move } from './move.ts';

/** A script may skip its work because something is there already. So try without each object that it only looked at. */
export function removalMoves({ entries, attempt: { calls } }: DraftRun): Move[] {
  const written = entriesUsedBy(
    entries,
    calls.filter(({ effect }) => effect === 'write'),
  );
  return entriesUsedBy(entries, calls)
    .filter((entry) => !written.includes(entry))
    .map(({ object }) => ({
      stage: 'guess',
      key: `remove ${identity(object)}`,
      apply: (all) => all.filter((entry) => identity(entry.object) !== identity(object)),
    }));
}
