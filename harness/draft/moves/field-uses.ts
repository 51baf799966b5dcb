import { distinct } from '../../../fakes/values/groups.ts';
import { dottedPath, type Path } from '../../../fakes/values/paths.ts';
import type { Call } from '../../attempt/calls/call.ts';
import { valuesPath } from '../../state/edit.ts';
import { callFields, outputOf } from '../clues/call-fields.ts';
import { type FieldClue, FROM_JSON, type Wanted } from '../clues/clue.ts';
import { isMatch } from '../clues/patterns.ts';
import { recordingsIn, UNKNOWN } from '../clues/recorders.ts';
import { type Comparison, comparisonsOf, jqCommandFields } from '../clues/recordings.ts';
import { entriesUsedBy, type Entry, MADE_UP } from '../objects/entries.ts';
import { fieldOf } from '../objects/fields.ts';
import type { DraftRun, Inspection } from '../runner.ts';

/** The keys at the top of an object. */
const ROOTS = ['apiVersion', 'kind', 'metadata', 'spec', 'status', 'data', 'type', 'webhooks', 'rules', 'subjects'];
const NAME = ['metadata', 'name'];
const NAMESPACE = ['metadata', 'namespace'];

/** A field of a drafted object that the script read, and perhaps what it looked for there. */
export interface FieldUse extends FieldClue {
  entry: Entry;
}

/** A call, and the drafted objects that it found. */
interface Read {
  call: Call;
  entries: Entry[];
  /** The fields that jq took out of its output. */
  printedByJq: FieldClue[];
}

type FieldText = FieldUse & { text: string };

/** Traces what a run read and tested back to the fields of the drafted objects. */
export function fieldUsesOf(run: DraftRun): FieldUse[] {
  const ofKubectl = run.attempt.calls.filter(({ command }) => command === 'kubectl');
  const calls = distinct(ofKubectl, ({ args, exit }) => `${exit} ${args.join(' ')}`);
  const reads = calls.map((call): Read => ({ call, entries: entriesUsedBy(run.entries, [call]), printedByJq: [] }));
  const readsFeeding = ({ sources }: Inspection) =>
    reads.filter(({ call }) => sources.some((site) => site.matches(call)));
  const recordings = run.inspections.flatMap((inspection) =>
    recordingsIn(run.traced.get(inspection.node) ?? '').map((recording) => ({ inspection, recording })),
  );

  const byCalls = reads.flatMap((read) => usesOf(read, callFields(read.call)));
  const byJq = recordings
    .filter(({ recording }) => recording.tool === 'jq')
    .flatMap(({ inspection, recording }) => {
      const clues = jqCommandFields(recording);
      const feeding = inspection.sources.length > 0 ? readsFeeding(inspection) : reads;
      return feeding.flatMap((read) => jqUses(read, clues).map((use) => ({ ...use, read })));
    });
  for (const { read, path, isPrinted } of byJq) if (isPrinted && path.length > 1) read.printedByJq.push({ path });

  const fields = fieldTexts(run.entries, [...byCalls, ...byJq]);
  const byTests = recordings
    .filter(({ inspection }) => !guardsOnlyReachedWrites(inspection, run))
    .flatMap(({ inspection, recording }) =>
      comparisonsOf(recording).flatMap((comparison) => testedFields(comparison, readsFeeding(inspection), fields)),
    );
  return [...byCalls, ...byJq, ...byTests];
}

function usesOf({ entries }: Read, clues: FieldClue[]): FieldUse[] {
  return entries.flatMap((entry) => clues.map((clue) => ({ ...clue, entry, path: ofItem(clue.path) })));
}

/** Places the fields that jq read from a call's output, which may be only a part of the object. */
function jqUses(read: Read, clues: FieldClue[]): FieldUse[] {
  if (!outputOf(read.call).startsWith('json')) return [];
  const [printed] = callFields(read.call);
  return usesOf(read, clues).map((use) => {
    const start = printed && ofItem(printed.path);
    if (start) return { ...use, path: [...start, ...(holdsText(start) ? [FROM_JSON] : []), ...use.path] };
    // A path that no object starts with is about a part that was cut out earlier, most often the values.
    const isWhole = use.path.length === 0 || ROOTS.includes(String(use.path[0]));
    return isWhole ? use : { ...use, path: [...valuesPath(use.entry.object), ...use.path] };
  });
}

function holdsText(path: Path): boolean {
  return path.length > 1 && /^(data|metadata\.annotations)$/.test(dottedPath(path.slice(0, -1)));
}

/** The text of each field that the script may have seen: those that it read, and the names of what it listed. */
function fieldTexts(entries: Entry[], read: FieldUse[]): FieldText[] {
  const names = entries
    .filter(({ isListed }) => isListed)
    .flatMap((entry) => [NAME, NAMESPACE].map((path) => ({ entry, path })));
  const fields = distinct([...names, ...read], ({ entry, path }) => `${entry.id} ${dottedPath(path)}`);
  return fields.flatMap(({ entry, path }) => {
    const value = fieldOf(entry.object, path) ?? '';
    return typeof value === 'object' || value === '' ? [] : [{ entry, path, text: String(value) }];
  });
}

/** The fields that a test looked at: by the text that it was given, or else by the calls that feed it. */
function testedFields(comparison: Comparison, feeding: Read[], fields: FieldText[]): FieldUse[] {
  const { operand, wanted } = comparison;
  if (operand === UNKNOWN || operand.includes('\n'))
    return feeding.flatMap((read) => usesOf(read, shownFields(read, wanted)));
  const found = fieldsHolding(comparison, fields);
  // Many objects may hold a text such as `1`.
  const fed = found.filter(({ entry }) => feeding.some(({ entries }) => entries.includes(entry)));
  return (fed.length > 0 ? fed : found).map(({ entry, path }) => ({ entry, path, wanted }));
}

/** The fields that a tested text came from: those equal to it, or else the one whose made-up text it contains. */
function fieldsHolding({ operand, wanted }: Comparison, fields: FieldText[]): FieldText[] {
  const same = fields.filter(({ text }) => text === operand);
  // The text that the script added around the field may be all that it looks for.
  if ('pattern' in wanted && isMatch(wanted.pattern, operand)) return same;
  const madeUp = operand.match(MADE_UP)?.at(-1);
  return same.length > 0 ? same : fields.filter(({ text }) => text === madeUp).slice(0, 1);
}

/** The path within one object, also where it was written for a list. */
function ofItem(path: Path): Path {
  return path[0] === 'items' ? path.slice(2) : path;
}

/** Where in an object the text may lie that a filter looks for in a call's output. */
function shownFields({ call, printedByJq }: Read, wanted: Wanted): FieldClue[] {
  const printed = printedByJq.length > 0 ? printedByJq : callFields(call).filter((clue) => clue.wanted === undefined);
  const shown = printed.filter(({ path }) => printed.length === 1 || path.at(-1) !== 'namespace');
  if (shown.length > 0) return shown.map(({ path }) => ({ path, wanted }));
  // `-o name` prints the type first.
  const named = 'pattern' in wanted ? { pattern: wanted.pattern.replace(/^.*\//, '^') } : wanted;
  return /^(name|wide|json|)$/.test(outputOf(call)) ? [{ path: NAME, wanted: named }] : [];
}

/** Whether a test is the condition of an `if` whose writes have all run. Another outcome would then gain nothing. */
function guardsOnlyReachedWrites({ node, script }: Inspection, { sites, reached }: DraftRun): boolean {
  const branch = script.tree.ancestorsOf(node).find((each) => each.type === 'If' && node.end <= each.clause.end);
  const writes = sites.filter(
    ({ command, isWrite, script: own }) =>
      branch && isWrite && own === script && command.pos > branch.pos && command.end <= branch.end,
  );
  return writes.length > 0 && writes.every((site) => reached.has(site));
}
