import { dottedPath, type Path } from '../../fakes/values/paths.ts';
import type { Call } from '../attempt/calls/call.ts';
import { valuesPath } from '../state/edit.ts';
import type { FieldClue, Wanted } from './clues/clue.ts';
import { type Comparison, comparisonsOf, fieldsOfJq } from './clues/comparisons.ts';
import { callFields, outputOf } from './clues/printed-fields.ts';
import { recordingsIn, UNKNOWN } from './clues/recorders.ts';
import { entriesMet } from './move.ts';
import { type Entry, MADE_UP } from './objects/entries.ts';
import { fieldOf } from './objects/fields.ts';
import type { Inspection, TrialRun } from './trial-run.ts';
import { distinct } from '../../fakes/values/groups.ts';

const ROOTS = ['apiVersion', 'kind', 'metadata', 'spec', 'status', 'data', 'type', 'webhooks', 'rules', 'subjects'];
const NAME = ['metadata', 'name'];
const NAMESPACE = ['metadata', 'namespace'];

/** A field of a drafted object that the script read, and perhaps what it looked for there. */
export interface Demand extends FieldClue {
  entry: Entry;
}

export function demandsOf(run: TrialRun): Demand[] {
  const { entries, traced, inspections } = run;
  const calls = distinct(
    run.attempt.calls.filter(({ command }) => command === 'kubectl'),
    ({ args, exit }) => `${exit} ${args.join(' ')}`,
  );
  const met = new Map(calls.map((call) => [call, entriesMet(entries, [call])]));
  const on = (call: Call, clues: FieldClue[], place = (_: Entry, path: Path) => path): Demand[] =>
    (met.get(call) ?? []).flatMap((entry) =>
      clues.map(({ path, wanted }) => ({ entry, wanted, path: place(entry, ofItem(path)) })),
    );
  const callsOf = ({ sources }: Inspection) => calls.filter((call) => sources.some((site) => site.matches(call)));
  const recordings = inspections.flatMap((inspection) =>
    recordingsIn(traced.get(inspection.node) ?? '').map((recording) => ({ inspection, recording })),
  );

  const read = calls.flatMap((call) => on(call, callFields(call)));
  for (const { inspection, recording } of recordings.filter((each) => each.recording.tool === 'jq')) {
    const clues = fieldsOfJq(recording);
    for (const call of inspection.sources.length > 0 ? callsOf(inspection) : calls) {
      const [printed] = callFields(call);
      // A path that no object starts with is about a part that was cut out earlier, most often the values.
      const place = ({ object }: Entry, path: Path) =>
        printed
          ? [...ofItem(printed.path), ...path]
          : path.length === 0 || ROOTS.includes(String(path[0]))
            ? path
            : [...valuesPath(object), ...path];
      if (outputOf(call).startsWith('json')) read.push(...on(call, clues, place));
    }
  }

  const places = entries
    .filter(({ isListed }) => isListed)
    .flatMap((entry) => [NAME, NAMESPACE].map((path) => ({ entry, path })));
  const fields = distinct([...places, ...read], ({ entry, path }) => `${entry.id} ${dottedPath(path)}`).map(
    ({ entry, path }) => {
      const value = fieldOf(entry.object, path);
      return { entry, path, text: typeof value === 'object' || value === undefined ? '' : String(value) };
    },
  );

  function compared({ operand, wanted }: Comparison, inspection: Inspection): Demand[] {
    if (operand === UNKNOWN || operand.includes('\n'))
      return callsOf(inspection).flatMap((call) => on(call, shownFields(call, wanted)));
    const own: string[] = operand.match(MADE_UP) ?? [];
    const same = fields.filter(({ text }) => text !== '' && text === operand);
    const found =
      same.length > 0 ? same : fields.filter(({ text }) => own.length > 0 && own.at(-1) === text).slice(0, 1);
    return found.map(({ entry, path }) => ({ entry, path, wanted }));
  }
  const tested = recordings
    .filter(({ inspection }) => !isSatisfied(inspection, run))
    .flatMap(({ inspection, recording }) => comparisonsOf(recording).flatMap((each) => compared(each, inspection)));
  return [...read, ...tested];
}

/** The path within one object, also where it was written for a list. */
function ofItem(path: Path): Path {
  return path[0] === 'items' ? path.slice(2) : path;
}

/** Where in an object the text may lie that a filter looks for in a call's output. */
function shownFields(call: Call, wanted: Wanted): FieldClue[] {
  const printed = callFields(call).filter((clue) => clue.wanted === undefined);
  const shown = printed.filter(({ path }) => printed.length === 1 || path.at(-1) !== 'namespace');
  if (shown.length > 0) return shown.map(({ path }) => ({ path, wanted }));
  // `-o name` prints the type first.
  const named = 'pattern' in wanted ? { pattern: wanted.pattern.replace(/^.*\//, '^') } : wanted;
  return /^(name|wide|)$/.test(outputOf(call)) ? [{ path: NAME, wanted: named }] : [];
}

/** A test need not come out otherwise if it decides about writes, all of which have run. */
function isSatisfied({ node, script }: Inspection, { sites, reached }: TrialRun): boolean {
  const branch = script.tree.ancestorsOf(node).find((each) => each.type === 'If' && node.end <= each.clause.end);
  const writes = sites.filter(
    ({ command, isWrite, script: own }) =>
      branch && isWrite && own === script && command.pos > branch.pos && command.end <= branch.end,
  );
  return writes.length > 0 && writes.every((site) => reached.has(site));
}
