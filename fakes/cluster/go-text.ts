import { entries, isObject, type Json } from './value.ts';

const ESCAPES: Record<string, string> = {
  '\x07': 'a',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
};

/** Go's `%q`. */
export function quote(text: string): string {
  return `"${text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, escape)}"`;
}

/** Go's `json.Marshal`. It sorts the keys of a map, and keeps those of a struct in order. */
export function marshal(value: Json | undefined, keys: 'sorted' | 'in order' = 'sorted'): string {
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => marshal(item, keys)).join(',')}]`;
  if (!isObject(value))
    return JSON.stringify(value ?? null).replace(/[<>&\u2028\u2029]/g, (sign) => `\\u${hex(sign, 4)}`);
  const fields = keys === 'sorted' ? sortedEntries(value) : entries(value);
  return `{${fields.map(([key, item]) => `${marshal(key)}:${marshal(item, keys)}`).join(',')}}`;
}

/** Go's `%v`. */
export function sprint(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(sprint).join(' ')}]`;
  if (!isObject(value)) return String(value ?? '<nil>');
  const fields = sortedEntries(value).map(([key, item]) => `${key}:${sprint(item)}`);
  return `map[${fields.join(' ')}]`;
}

/** The order of Go's strings and of etcd's keys, which is not the locale's. */
export function compare(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function sortedEntries(value: Json | undefined): [string, Json][] {
  return isObject(value) ? entries(value).sort(([a], [b]) => compare(a, b)) : [];
}

function escape(sign: string): string {
  if (sign === '"' || sign === '\\') return `\\${sign}`;
  if (ESCAPES[sign]) return `\\${ESCAPES[sign]}`;
  if (sign < '\x80') return `\\x${hex(sign, 2)}`;
  return sign.length === 1 ? `\\u${hex(sign, 4)}` : `\\U${hex(sign, 8)}`;
}

function hex(sign: string, digits: number): string {
  return sign.codePointAt(0)!.toString(16).padStart(digits, '0');
}
