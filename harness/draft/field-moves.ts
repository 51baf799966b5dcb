import { stringifyJson } from '../../fakes/encoding/json.ts';
import { distinct } from '../../fakes/values/groups.ts';
import type { Json } from '../../fakes/values/json.ts';
import { dottedPath, type Path } from '../../fakes/values/paths.ts';
import { identity } from '../objects/reference.ts';
import { exampleOf, isMatch, type Wanted } from './clues/clue.ts';
import { type Demand, demandsOf } from './demands.ts';
import { entriesMet, type Move } from './move.ts';
import { type Entry, MADE_UP, madeUp, nextId, rewritten, withEntries } from './objects/entries.ts';
import { fieldOf, filled, isDrafted, withField } from './objects/fields.ts';
import type { Repository } from './objects/repository.ts';
import type { TrialRun } from './trial-run.ts';

/** Fills in the fields that a run read, and gives them the values that it looked for. */
export function fieldMoves(run: TrialRun, repository: Repository): Move[] {
  const patched = entriesMet(
    run.entries,
    run.attempt.calls.filter(({ verb }) => verb === 'patch'),
  );
  // A finalizer that the script does not take off would hold a deletion for ever.
  const isSafe = ({ entry, path }: Demand) => path[1] !== 'finalizers' || patched.includes(entry);
  const demands = demandsOf(run).filter((demand) => isDrafted(demand.path) && isSafe(demand));
  const slotOf = ({ entry, path }: Demand) => `${identity(entry.object)} ${dottedPath(path)}`;
  const parents = new Set(
    demands.flatMap(({ entry, path }) => path.map((_, i) => slotOf({ entry, path: path.slice(0, i) }))),
  );
  const moves = demands.flatMap((demand): Move[] => {
    const { entry, path, wanted } = demand;
    const [slot, current] = [slotOf(demand), fieldOf(entry.object, path)];
    if (parents.has(slot)) return [];
    const onEntry = (change: (own: Entry, all: Entry[]) => Entry[]) => (all: Entry[]) => {
      const own = all.find(({ id, object }) =>
        id === 0 ? identity(object) === identity(entry.object) : id === entry.id,
      );
      return own ? change(own, all) : all;
    };
    if (wanted === undefined) {
      const apply = onEntry((own, all) => all.map((each) => (each === own ? filled(own, path, repository) : each)));
      return current === undefined ? [{ stage: 'field', key: `fill ${slot}`, apply }] : [];
    }
    if (isMet(wanted, current) || (isPlace(path) && !entry.isListed)) return [];
    const isDecided = entry.decided.includes(dottedPath(path));
    // Each of several filters on one list needs an object of its own.
    const isCopy = isDecided && entry.isListed && dottedPath(path) !== 'metadata.namespace';
    const subject = isCopy || isPlace(path) ? `${entry.object.kind} ${isCopy} ${dottedPath(path)}` : slot;
    return [
      {
        stage: isDecided && !(isCopy && isPlace(path)) ? 'guess' : 'value',
        key: `set ${subject} ${stringifyJson(wanted)}`,
        slot: isCopy ? undefined : slot,
        apply: onEntry((own, all) => (isCopy ? withCopy(all, own, path, wanted) : withWanted(all, own, path, wanted))),
      },
    ];
  });
  return distinct(moves, ({ key }) => key);
}

function isPlace(path: Path): boolean {
  return /^metadata\.name(space)?$/.test(dottedPath(path));
}

function isMet(wanted: Wanted, current: Json | undefined): boolean {
  const textOf = (value: Json) =>
    typeof value === 'string' ? value : Array.isArray(value) ? '[]' : typeof value === 'object' ? '{}' : String(value);
  if (current === undefined) return false;
  return 'value' in wanted ? textOf(wanted.value) === textOf(current) : isMatch(wanted.pattern, textOf(current));
}

function valueFor(wanted: Wanted, filler: string): Json {
  return 'value' in wanted ? wanted.value : exampleOf(wanted.pattern, filler);
}

function isPossible(path: Path, value: Json): boolean {
  return !isPlace(path) || (typeof value === 'string' && /^[a-z\d]([a-z\d.-]*[a-z\d])?$/.test(value));
}

function withWanted(all: Entry[], own: Entry, path: Path, wanted: Wanted): Entry[] {
  const current = fieldOf(own.object, path);
  const [old] = typeof current === 'string' ? (current.match(MADE_UP) ?? []) : [];
  const value = valueFor(wanted, old ?? madeUp(own.id, String(path.at(-1))));
  if (!isPossible(path, value)) return all;
  const changed = { ...own, object: withField(own.object, path, value), decided: [...own.decided, dottedPath(path)] };
  const follow = (entry: Entry) =>
    old === current && typeof value === 'string' ? rewritten(entry, (text) => (text === old ? value : text)) : entry;
  return withEntries(
    [],
    all.map((entry) => (entry === own ? changed : follow(entry))),
  );
}

function withCopy(all: Entry[], own: Entry, path: Path, wanted: Wanted): Entry[] {
  const id = nextId(all);
  const { object } = rewritten(own, (text) => text.replace(new RegExp(`-${own.id}$`), `-${id}`));
  const value = valueFor(wanted, madeUp(id, isPlace(path) ? '' : String(path.at(-1))));
  if (!isPossible(path, value)) return all;
  const copy = withField(object, path, value);
  const isTaken = identity(copy) === identity(own.object) && copy.metadata.namespace !== undefined;
  return withEntries(all, [
    { ...own, id, object: isTaken ? withField(copy, ['metadata', 'namespace'], madeUp(id, 'ns')) : copy },
  ]);
}
