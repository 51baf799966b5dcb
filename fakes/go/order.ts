import { entries, isObject, type Json } from '../values/json.ts';

/** Go's order of strings, by UTF-8 bytes. It differs from JavaScript's only between surrogates and what follows them. */
export function byBytes(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

/** A map's entries in the order that Go prints them. None for any other value. */
export function sortedEntries(value: Json | undefined): [string, Json][] {
  return isObject(value) ? entries(value).sort(([a], [b]) => byBytes(a, b)) : [];
}
