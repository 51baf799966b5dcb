import { isCrd } from '../../fakes/cluster/types/seed.ts';
import { toYaml } from '../../fakes/encoding/yaml-write.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { lastLines } from '../../fakes/values/lines.ts';
import { withValue } from '../../fakes/values/paths.ts';
import { clip } from '../../fakes/values/text.ts';
import { type Place, placesOf, reachOf } from '../edits/reach/reach.ts';
import { scriptsOfSpec } from '../edits/reach/spec-scripts.ts';
import { identity } from '../objects/reference.ts';
import type { Reach } from '../report/reach.ts';
import type { State } from '../state/read.ts';
import { HEADER_KEY } from '../state/snapshot.ts';
import { inventedDefinition } from './objects/definitions.ts';
import { entriesUsedBy, type Entry, nextId, objectsOf, withEntries, withMadeUpReplaced } from './objects/entries.ts';
import { Repository } from './objects/repository.ts';
import { type DraftRun, type DraftSubject, isNoWorse, type Runner, stateOf, withRunner } from './runner.ts';
import { search } from './search.ts';

export const DEFAULT_BUDGET = 80;
export const NO_SANDBOX = 'drafting runs the script many times, and is no sandbox: only kubectl and helm are fakes';

export interface Draft {
  /** The drafted objects alone. */
  objects: KubeObject[];
  /** Those and the given ones, as a whole cluster. */
  state: State;
  /** Absent for a program that is no shell script. */
  reach?: Reach;
  places: Place[];
  /** Why the script does not succeed on it. */
  failure?: string;
  /** What stood in the way of reaching more. */
  notes: string[];
  runs: number;
}

/** Finds a state on which a script does its work, by running it. The budget counts runs. */
export async function draft(subject: DraftSubject, budget = DEFAULT_BUDGET): Promise<Draft> {
  const scripts = scriptsOfSpec(subject.spec);
  const scriptText = scripts.map(({ tree }) => tree.text).join('\n');
  const inputs = { given: subject.given.objects, repository: new Repository(process.cwd()), scriptText };
  return withRunner(subject, scripts, async (runner) => {
    const { best, blocked, runs, isCutShort } = await search(runner, inputs, budget);
    const last = await finish(best, runner);
    const { entries, attempt, traced, stamp } = last;
    const order = (object: KubeObject) => `${Number(!isCrd(object))} ${identity(object)}`;
    const places = placesOf(scripts, { calls: attempt.calls, traced, stamp });
    const reach = scripts.length > 0 ? reachOf(places) : undefined;
    const isBlocked = last.isClean && !blocked.isClean && blocked.traced.size > traced.size;
    const notes = [];
    if (isBlocked && reach?.unreached.length)
      notes.push(`another state gets further, but fails: ${failureOf(blocked)}`);
    if (isCutShort) notes.push(`the search stopped at its budget of ${budget}`);
    if (scripts.length === 0) notes.push('this is no shell script, so only its calls were followed');
    const objects = objectsOf(entries).sort((a, b) => (order(a) < order(b) ? -1 : 1));
    const failure = last.isClean ? undefined : failureOf(last);
    return { objects, state: stateOf(subject, entries), reach, places, failure, notes, runs };
  });
}

/** A file for `--state`. */
export function draftText(items: KubeObject[]): string {
  const header = { version: 1, types: [], complete: true };
  return toYaml({ apiVersion: 'v1', kind: 'List', items, [HEADER_KEY]: header });
}

function failureOf({ attempt: { problems, exit, stderr } }: DraftRun): string {
  // The shell names the marked copy, and counts its lines.
  const said = lastLines(stderr, 1, (line) => /\S/.test(line) && !/^(See '|\++ )/.test(line)).map((line) =>
    clip(line.replace(/^\S+: (line )?\d+: /, '')),
  );
  return problems[0]?.message ?? [`the script exits ${exit}`, ...said].join(': ');
}

/** Leaves out what the script no longer asks for, and gives it two of whatever it lists, where neither does harm. */
async function finish(best: DraftRun, runner: Runner): Promise<DraftRun> {
  const met = entriesUsedBy(best.entries, best.attempt.calls);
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

/** Copies every object with new numbers in its made-up texts. So a listed object is copied along with those named after it. */
function doubled(entries: Entry[]): Entry[] {
  const offset = nextId(entries);
  const twins = entries.map((entry): Entry => {
    const twin = withMadeUpReplaced(entry, (text) => text.replace(/\d+$/, (id) => String(Number(id) + offset)));
    const { metadata } = twin.object;
    // A CRD's other names follow from its `metadata.name`.
    if (isCrd(twin.object)) return { ...twin, object: inventedDefinition(metadata.name, true) };
    const needsName = entry.isListed && identity(twin.object) === identity(entry.object);
    return needsName ? { ...twin, object: withValue(twin.object, 'metadata.name', `${metadata.name}-2`) } : twin;
  });
  return withEntries(entries, twins);
}
