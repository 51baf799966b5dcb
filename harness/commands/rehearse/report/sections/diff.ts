import { diffArrays } from 'diff';
import { stringifyJson } from '../../../../../fakes/encoding/json.ts';
import { equal, type Json } from '../../../../../fakes/values/json.ts';
import { clip, counted } from '../../../../../fakes/values/text.ts';
import { signOf } from '../../../../report/changes.ts';
import type { Field } from '../../result/document.ts';
import { hasRightToLeft } from '../direction.ts';

/** Two values up to this length are shown side by side. */
const SHORT = 60;
/** How many characters stay on each side of a change within a line. */
const MARGIN = 30;
const LONGEST_PIECE = 300;
const MOST_PIECES = 21;
/** Comparing takes quadratic time. Values that differ by more edits than this are shown as replaced. */
const maxEditLength = 500;
/** A word, or part of one as long as a key or a digest; an escape; or any other character. */
const TOKEN = /\\u[0-9a-f]{4}|\\.|[\p{L}\p{M}\p{N}]{1,20}|./gsu;
/** What takes no room, or looks like a plain space. */
const INVISIBLE = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

export interface DiffLine {
  sign: '-' | '+' | ' ';
  /** The line in pieces. Those at odd indexes are what differs from the other side. */
  pieces: string[];
}

export interface FieldDiff {
  /** `~ spec.replicas 1 -> 2`. With lines, it has only the sign and the path. */
  head: string;
  lines: DiffLine[];
}

/** How a field changes. With `isWhole`, text that is added or removed is shown line by line. */
export function fieldDiff({ path, before, after }: Field, isWhole = false): FieldDiff {
  const head = `${signOf({ before, after })} ${path}`;
  if (before === undefined || after === undefined) {
    const value = before ?? after ?? null;
    if (!isWhole || !isMultiline(value))
      return { head: `${head} ${clip(valueText(value), isWhole ? 4000 : 160)}`, lines: [] };
    return { head, lines: linesOf(value).map((line) => plain(before === undefined ? '+' : '-', line)) };
  }
  // Only masking makes the two sides equal.
  if (equal(before, after)) return { head: `${head} (a secret value changes)`, lines: [] };
  if (Array.isArray(before) && Array.isArray(after)) return { head, lines: itemDiff(before, after, 'item') };
  if (typeof before === 'string' && typeof after === 'string' && [before, after].some(isMultiline))
    return { head, lines: itemDiff(linesOf(before), linesOf(after), 'line') };
  const sides = [valueText(before), valueText(after)];
  // An arrow between two right-to-left words would point the wrong way, and a space is easily missed.
  const isClear = sides.every((side) => side.length <= SHORT && !hasRightToLeft(side) && !/\s/.test(side));
  return isClear ? { head: `${head} ${sides.join(' -> ')}`, lines: [] } : { head, lines: pair(before, after) };
}

export function diffText({ sign, pieces }: DiffLine): string {
  return `${sign} ${pieces.join('')}`;
}

/** The items of two lists that differ, with one unchanged item around each run of them. */
function itemDiff(before: Json[], after: Json[], noun: string): DiffLine[] {
  const runs = diffArrays(before, after, { comparator: equal, maxEditLength }) ?? replaced(before, after);
  return runs.flatMap(({ value: items, added, removed }, i): DiffLine[] => {
    const [previous, next] = [runs[i - 1], runs[i + 1]];
    if (added) return previous?.removed ? [] : items.map((item) => plain('+', item));
    if (removed) return next?.added ? pairs(items, next.value) : items.map((item) => plain('-', item));
    const [first, last] = [previous ? 1 : 0, next ? 1 : 0];
    const hidden = items.length - first - last;
    const same = (some: Json[]) => some.map((item) => plain(' ', item));
    if (hidden < 2) return same(items);
    const gap: DiffLine = { sign: ' ', pieces: [`… ${counted(hidden, `unchanged ${noun}`)}`] };
    return [...same(items.slice(0, first)), gap, ...same(items.slice(first + hidden))];
  });
}

function pairs(before: Json[], after: Json[]): DiffLine[] {
  return Array.from({ length: Math.max(before.length, after.length) }).flatMap((_, i) => {
    const [old, now] = [before[i], after[i]];
    if (old === undefined) return [plain('+', now ?? null)];
    return now === undefined ? [plain('-', old)] : pair(old, now);
  });
}

/** Both sides of a value, with the words that differ marked, and long stretches that do not left out. */
function pair(before: Json, after: Json): DiffLine[] {
  const [old = [], now = []] = [before, after].map((value) => [...(quoted(value).match(TOKEN) ?? [])]);
  const runs = diffArrays(old, now, { maxEditLength }) ?? replaced(old, now);
  return (['-', '+'] as const).map((sign) => {
    const pieces = [''];
    for (const { value, added, removed } of runs) {
      // A mark is kept on both sides, even if it is empty, so that both leave out the same stretches.
      if ((added || removed) !== (pieces.length % 2 === 0)) pieces.push('');
      if (!(sign === '-' ? added : removed)) pieces[pieces.length - 1] += value.join('');
    }
    return { sign, pieces: pieces.slice(0, MOST_PIECES).map((piece, i) => shortPiece(piece, i, pieces.length)) };
  });
}

function shortPiece(piece: string, index: number, count: number): string {
  if (index % 2 === 1) return clip(piece, LONGEST_PIECE);
  const characters = [...piece];
  const start = index > 0 ? characters.slice(0, MARGIN).join('') : '';
  if (index === MOST_PIECES - 1 && count > MOST_PIECES) return `${start}… (and more changes)`;
  if (characters.length <= 2 * MARGIN) return piece;
  return `${start}…${index < count - 1 ? characters.slice(-MARGIN).join('') : ''}`;
}

/** What differs between the common start and the common end, as one removal and one addition. */
function replaced<T extends Json>(before: T[], after: T[]): { value: T[]; added: boolean; removed: boolean }[] {
  const shared = (a: T[], b: T[]) => {
    const index = a.findIndex((item, i) => !equal(item, b[i]));
    return index < 0 ? a.length : index;
  };
  const start = shared(before, after);
  const end = shared(before.slice(start).reverse(), after.slice(start).reverse());
  return [
    { value: before.slice(0, start), added: false, removed: false },
    { value: before.slice(start, before.length - end), added: false, removed: true },
    { value: after.slice(start, after.length - end), added: true, removed: false },
    { value: before.slice(before.length - end), added: false, removed: false },
  ].filter(({ value }) => value.length > 0);
}

function plain(sign: DiffLine['sign'], value: Json): DiffLine {
  return { sign, pieces: [clip(quoted(value), sign === ' ' ? 2 * SHORT : LONGEST_PIECE)] };
}

function isMultiline(value: Json): value is string {
  return typeof value === 'string' && /\n./s.test(value);
}

/** Each line keeps its end, since that may be all that differs. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Quotes a string only where it could be misread, as `"7.1"` and `"null"` could. */
function valueText(value: Json): string {
  const isWord = typeof value === 'string' && /^\w[\w.:/@+-]*$/.test(value) && Number.isNaN(Number(value));
  return isWord && !/^(true|false|null)$/.test(value) ? value : quoted(value);
}

function quoted(value: Json): string {
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return stringifyJson(value).replace(INVISIBLE, (character) => character.split('').map(escaped).join(''));
}
