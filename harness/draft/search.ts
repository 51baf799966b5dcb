import { distinct } from '../../fakes/values/groups.ts';
import { equal } from '../../fakes/values/json.ts';
import { fieldMoves } from './moves/field-moves.ts';
import { type Move, STAGES } from './moves/move.ts';
import { objectMoves, removalMoves } from './moves/object-moves.ts';
import { entriesUsedBy, type Entry, objectsOf } from './objects/entries.ts';
import type { Inputs } from './objects/supply.ts';
import { type DraftRun, isComplete, isNoWorse, rank, type Runner } from './runner.ts';

/** A run that makes more calls than this counts as several. */
const CALLS_A_RUN = 22;
/** How many more rounds of moves a draft gets, to mend a run that it has made fail. */
const REPAIRS = 3;

interface SearchResult {
  best: DraftRun;
  /** The failing run that got furthest, unless none failed. */
  blocked: DraftRun;
  runs: number;
  isCutShort: boolean;
}

/** Starts empty, tries the moves that each run suggests many at a time, and halves a batch that does harm. */
export async function search(runner: Runner, inputs: Inputs, budget: number): Promise<SearchResult> {
  const tried = new Set<string>();
  /** Moves that had to stand back for another on the same field. */
  const waiting = new Map<string, Move>();
  let [runs, spent, longest] = [1, 1, 0];
  let current = await runner([], 1000);
  let [best, blocked] = [current, current];

  async function run(entries: Entry[]): Promise<DraftRun> {
    // A drafted object may keep a polling loop going for ever.
    const result = await runner(entries, 300 + 2 * current.attempt.calls.length);
    runs += 1;
    if (!result.isClean && (blocked.isClean || result.traced.size > blocked.traced.size)) blocked = result;
    if (rank(result) > rank(best)) best = result;
    // A script that stops at the first missing object needs a run for each, and those runs grow longer.
    const { calls, problems, exit } = result.attempt;
    const isFurther = exit !== 0 && problems.length === 0 && calls.length > longest;
    if (isFurther) longest = calls.length;
    spent += isFurther ? 1 : Math.max(1, calls.length / CALLS_A_RUN);
    return result;
  }

  function movesOf(from: DraftRun, isNew: (move: Move) => boolean): Move[] {
    const own = [...objectMoves(from, inputs), ...fieldMoves(from, inputs.repository), ...removalMoves(from)];
    const moves = distinct([...own, ...waiting.values()].filter(isNew), ({ key }) => key);
    const first = distinct(moves, ({ key, slot = key, stage }) => `${stage} ${slot}`);
    // Once a field has one value, the script may no longer get as far as the test that suggested another.
    for (const move of moves) if (!first.includes(move)) waiting.set(move.key, { ...move, stage: 'guess' });
    return first;
  }

  /** A new object often makes the script fail until it has the right fields, so a failing run gets its own moves. */
  async function repaired(start: DraftRun): Promise<DraftRun> {
    const used = new Set(tried);
    let result = start;
    for (let round = 0; round < REPAIRS && spent < budget; round += 1) {
      if (result.isClean || isNoWorse(result, current)) break;
      const moves = movesOf(result, ({ key, stage }) => stage !== 'guess' && !used.has(key));
      if (moves.length === 0) break;
      for (const { key } of moves) used.add(key);
      result = await run(applied(moves, result.entries));
    }
    return result;
  }

  async function tryAll(moves: Move[]): Promise<void> {
    const entries = applied(moves, current.entries);
    if (spent >= budget || equal(objectsOf(entries), objectsOf(current.entries))) return;
    const stage = moves[0]?.stage;
    const first = await run(entries);
    const result = stage === 'guess' ? first : await repaired(first);
    const gain = result.work.size - current.work.size;
    const isHarmless = isNoWorse(result, current);
    const isBetter = gain > 0 || (result.isClean && !current.isClean && gain === 0);
    const isKept = isHarmless ? stage !== 'guess' || isBetter : gain > 0 && (moves.length === 1 || stage === 'object');
    if (isKept) current = result;
    if (isKept && rank(result) === rank(best)) best = result;
    // One guess may end the script early, and hide what another would gain.
    const isFullTry = isHarmless && result.reached.size >= current.reached.size;
    if (isKept || isFullTry || moves.length === 1 || (stage === 'value' && isComplete(current))) return;
    const half = Math.ceil(moves.length / 2);
    await tryAll(moves.slice(0, half));
    await tryAll(moves.slice(half));
  }

  /** A draft that does much and then fails may succeed without the objects of the call that failed. */
  async function rescue(): Promise<void> {
    for (let [last, round] = [current, 0]; !last.isClean && last.work.size > 0 && round < REPAIRS; round += 1) {
      const failed = last.inOrder.filter(({ exit }) => exit !== 0).slice(-1);
      const suspects = entriesUsedBy(last.entries, failed);
      if (suspects.length === 0) return;
      last = await run(last.entries.filter((entry) => !suspects.includes(entry)));
    }
  }

  for (;;) {
    const moves = movesOf(current, ({ key }) => !tried.has(key));
    const stage = STAGES.find((each) => moves.some((move) => move.stage === each));
    const isDone = stage === undefined || (stage === 'guess' && isComplete(current));
    if (isDone || spent >= budget) {
      await rescue();
      return { best, blocked, runs, isCutShort: !isDone };
    }
    const batch = moves.filter((move) => move.stage === stage);
    for (const { key } of batch) tried.add(key);
    await tryAll(batch);
  }
}

function applied(moves: Move[], entries: Entry[]): Entry[] {
  return moves.reduce((changed, move) => move.apply(changed), entries);
}
