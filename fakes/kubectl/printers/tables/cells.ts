import { at, isObject, type Json } from '../../../cluster/value.ts';
import { byBytes } from '../../../encoding/go-json.ts';
import { show, sortedEntries } from '../go-value.ts';

export type Cell = (object: Json, now: number) => string | number | boolean;

/** A type's columns in order, by header. A header that ends in `+` is only in `-o wide`. */
export type Table = Record<string, Cell>;

type From = Json | undefined;

export const NONE = '<none>';

// A seed may be partial, so each of these reads what is missing as Go's zero value.
export const get = (from: From, path = ''): From => (path === '' ? from : at(from, ...path.split('.')));
export const text = (from: From, path?: string): string => show(get(from, path) ?? '');
export const count = (from: From, path?: string): number => Number(get(from, path) ?? 0);
export const list = (from: From, path?: string): Json[] => [get(from, path) ?? []].flat();
export const each = (from: From, path: string, key?: string): string[] =>
  list(from, path).map((item) => text(item, key));
export const keys = (from: From, path: string): string[] => pairs(from, path).map(([key]) => key);

export const field =
  (path: string, fallback = ''): Cell =>
  (object) =>
    text(object, path) || fallback;
export const number =
  (path: string): Cell =>
  (object) =>
    count(object, path);
export const size =
  (path: string): Cell =>
  (object) =>
    list(object, path).length;
export const joined =
  (path: string, key?: string, fallback = ''): Cell =>
  (object) =>
    each(object, path, key).join(',') || fallback;
export const ageOf =
  (path: string, fallback?: string): Cell =>
  (object, now) =>
    since(text(object, path), now, fallback);

export const NAME = field('metadata.name');
export const AGE = ageOf('metadata.creationTimestamp');

export function pairs(from: From, path: string): [string, string][] {
  const map = get(from, path);
  return isObject(map) ? sortedEntries(map).map(([key, value]) => [key, text(value)]) : [];
}

export function labels(from: From, path: string): string {
  return (
    pairs(from, path)
      .map((pair) => pair.join('='))
      .join(',') || NONE
  );
}

export function selector(from: From, path: string): string {
  const terms = pairs(from, `${path}.matchLabels`).map(([key, value]) => ({ key, term: `${key}=${value}` }));
  for (const expression of list(from, `${path}.matchExpressions`)) {
    const [key, operator] = [text(expression, 'key'), text(expression, 'operator')];
    const set = `${key} ${operator.toLowerCase()} (${each(expression, 'values').sort(byBytes).join(',')})`;
    terms.push({ key, term: operator === 'Exists' ? key : operator === 'DoesNotExist' ? `!${key}` : set });
  }
  return (
    terms
      .sort((a, b) => byBytes(a.key, b.key))
      .map(({ term }) => term)
      .join(',') || NONE
  );
}

export function condition(object: From, type: string): From {
  return list(object, 'status.conditions').find((item) => text(item, 'type') === type);
}

export const holds = (object: From, type: string): boolean => text(condition(object, type), 'status') === 'True';
export const isDeleted = (object: From): boolean => text(object, 'metadata.deletionTimestamp') !== '';

/** The first three, and how many more there are. */
export function abridged(items: string[]): string {
  return items.slice(0, 3).join(',') + (items.length > 3 ? ` + ${items.length - 3} more...` : '');
}

export function since(time: string, now: number, fallback = '<unknown>'): string {
  return time === '' ? fallback : duration(now - Date.parse(time));
}

const [MINUTE, HOUR, DAY, YEAR] = [60, 3600, 86_400, 365 * 86_400];
const UNITS: Record<string, number> = { s: 1, m: MINUTE, h: HOUR, d: DAY, y: YEAR };
const PRECISIONS: [below: number, units: string][] = [
  [2 * MINUTE, 's'],
  [10 * MINUTE, 'ms'],
  [3 * HOUR, 'm'],
  [8 * HOUR, 'hm'],
  [2 * DAY, 'h'],
  [8 * DAY, 'dh'],
  [2 * YEAR, 'd'],
  [8 * YEAR, 'yd'],
  [Infinity, 'y'],
];

/** A span of time with two or three figures, as in `5m30s` and `12d`. */
export function duration(milliseconds: number): string {
  if (!(milliseconds > -2000)) return '<invalid>';
  let seconds = Math.max(Math.trunc(milliseconds / 1000), 0);
  const [, units = ''] = PRECISIONS.find(([below]) => seconds < below) ?? [];
  const parts = [...units].map((unit, i) => {
    const amount = Math.floor(seconds / (UNITS[unit] ?? 1));
    seconds %= UNITS[unit] ?? 1;
    return i > 0 && amount === 0 ? '' : `${amount}${unit}`;
  });
  return parts.join('');
}
