import { isCrd } from '../../fakes/cluster/types/seed.ts';
import { identity } from '../objects/reference.ts';
import { entriesMet } from './move.ts';
import { type Entry, nextId, rewritten, withEntries } from './objects/entries.ts';
import { isNoWorse } from './search.ts';
import type { Runner, TrialRun } from './trial-run.ts';

/** Leaves out what the script no longer asks for, and gives it two of whatever it lists, where neither does harm. */
export async function finish(best: TrialRun, runner: Runner): Promise<TrialRun> {
  const met = entriesMet(best.entries, best.attempt.calls);
  const used = best.entries.filter(
    (entry) => met.includes(entry) || isCrd(entry.object) || entry.object.kind === 'Namespace',
  );
  const candidates = [doubled(used), used].filter(
    (entries) => entries.length !== best.entries.length || entries.some((entry) => !best.entries.includes(entry)),
  );
  for (const entries of candidates) {
    const run = await runner(entries, 300 + 3 * best.attempt.calls.length);
    if (isNoWorse(run, best)) return run;
  }
  return best;
}

/** Renumbering every made-up text copies a listed object along with those that the script reaches through it. */
function doubled(entries: Entry[]): Entry[] {
  const offset = nextId(entries);
  const twins = entries.map((entry): Entry => {
    const twin = rewritten(entry, (text) => text.replace(/\d+$/, (id) => String(Number(id) + offset)));
    const { metadata } = twin.object;
    const needsName = entry.isListed && !isCrd(entry.object) && identity(twin.object) === identity(entry.object);
    return needsName
      ? { ...twin, object: { ...twin.object, metadata: { ...metadata, name: `${metadata.name}-2` } } }
      : twin;
  });
  return withEntries(entries, twins);
}
