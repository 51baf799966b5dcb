import type { Path } from '../../../fakes/values/paths.ts';
import { isCredential } from './credentials.ts';

export const MASK = '[secret]';

/**
 * Where text that equals a secret is taken for it, from the fewest places to the most:
 * - `assigned`: after a key such as `password`, or as the password of a URL
 * - `alone`: also as a whole value, after any key, in quotes, on a line of its own or as the user of a URL
 * - `word`: also wherever it is no part of a longer word
 */
const CONTEXTS = ['assigned', 'alone', 'word', 'anywhere'] as const;
export type Context = (typeof CONTEXTS)[number];

/** `path` leads to the text, if that is the value of a field. */
export type Masker = (text: string, path?: Path) => string;

const PREFIX = 4;
/** jq cuts a value short in its errors, and so do seatrial's messages. */
const CUT = /^(\.\.\.|\u2026)/;
const SHORTEST_CUT = 6;
/** Two secrets that overlap by more than this are masked only as far as the first goes. */
const LONGEST_OVERLAP = 256;
const NAME_CHARACTER = /[a-z0-9.-]/;
const KEY_BEFORE = /(?:([\w.-]+)\\*["']?[ \t]*[:=>][ \t]*|--([\w-]+) )\\*["']?$/;
const VALUE_END = /^($|[\s"',;&})\]\\<])/;

/**
 * Replaces secrets in text, in time that grows with the text and hardly with their number.
 * A name, or a part of one, is left alone: a Secret often holds a namespace or a user that is named like a release.
 */
export function masker(spellings: Iterable<[string, Context]>, names: Set<string>, mask = MASK): Masker {
  const secrets = new Map<string, Context>();
  for (const [secret, context] of spellings)
    if (CONTEXTS.indexOf(context) >= CONTEXTS.indexOf(secrets.get(secret) ?? 'assigned')) secrets.set(secret, context);
  const sorted = [...secrets.keys()].sort();
  const lengths = new Set(sorted.map(({ length }) => length));
  const starts = new Set(sorted.map((secret) => secret.slice(0, PREFIX)));
  const shortLengths = [1, 2, 3].filter((length) => lengths.has(length));

  const mayStart = new Uint8Array(2 ** 16);
  for (const secret of sorted) mayStart.fill(1, pairAt(secret, 0), pairAt(secret, 0) + (secret.length > 1 ? 1 : 256));

  function isSecretAt(text: string, start: number, end: number, path: Path): boolean {
    const secret = lengths.has(end - start) ? text.slice(start, end) : '';
    const context = secrets.get(secret);
    if (context === undefined) return false;
    const [before, after] = [text.slice(Math.max(start - 80, 0), start), text.slice(end, end + 4)];
    const isName =
      names.has(secret) ||
      nameAround(text, start, end)
        .split('/')
        .every((part) => names.has(part));
    if (!isName && fits(context, before, secret, after)) return true;
    if (/:\/\/[\w.%-]*:$/.test(before) && after.startsWith('@')) return true;
    const keys = secret === text ? path : (VALUE_END.test(after) && KEY_BEFORE.exec(before)?.slice(1)) || [];
    const known = keys.filter((key) => key !== undefined);
    // A key such as `secret` often takes the name of one.
    return isCredential(known, secret) && !(isName && /secret(_?key)?$/i.test(String(known.at(-1))));
  }

  function secretLength(text: string, start: number, path: Path): number {
    const shared = starts.has(text.slice(start, start + PREFIX)) ? longestShared(sorted, text.slice(start)) : 0;
    const isCut = shared >= SHORTEST_CUT && CUT.test(text.slice(start + shared, start + shared + 3));
    if (isCut && !/^[A-Z]?[a-z]{1,9}$/.test(text.slice(start, start + shared))) return shared;
    for (let length = shared; length >= PREFIX; length -= 1)
      if (isSecretAt(text, start, start + length, path)) return length;
    if (shortLengths.length === 0 || /\w/.test(text.charAt(start - 1))) return 0;
    return shortLengths.findLast((length) => isSecretAt(text, start, start + length, path)) ?? 0;
  }

  return (text, path = []) => {
    let masked = '';
    let copied = 0;
    for (let start = 0; secrets.size > 0 && start < text.length; start += 1) {
      const length = mayStart[pairAt(text, start)] ? secretLength(text, start, path) : 0;
      if (length === 0) continue;
      if (start >= copied) masked += text.slice(copied, start) + mask;
      copied = Math.max(copied, start + length);
      start = Math.max(start, copied - LONGEST_OVERLAP);
    }
    return masked + text.slice(copied);
  };
}

/** A number for two characters, by which most places in a text are ruled out at once. */
function pairAt(text: string, start: number): number {
  return ((text.charCodeAt(start) & 255) << 8) | (text.charCodeAt(start + 1) & 255);
}

function fits(context: Context, before: string, secret: string, after: string): boolean {
  if (context === 'anywhere' || context === 'assigned') return context === 'anywhere';
  if (context === 'alone' && before.endsWith('://')) return /^[:@/]/.test(after);
  if (context === 'alone')
    return before.endsWith('=')
      ? VALUE_END.test(after)
      : /(: |["']|(^|\n)[ \t]*)$/.test(before) && /^(\\*["'](?!:)|$|\r?\n|\\n|[,}])/.test(after);
  // An escape ends no word, and mysql takes a password straight after -p.
  const joined = `${before.replace(/(\\[nrt]|%[\dA-F]{2}| -p)$/, ' ').slice(-2)}\0${after}`;
  return !(/^[a-z]+$/i.test(secret) ? /\w[.-]?\0|\0[.-]?\w/ : /[a-z\d]\0|\0[a-z\d]/i).test(joined);
}

/** How much of the text's start is also the start of some secret: one of its two neighbours in order has the most. */
function longestShared(sorted: string[], text: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? '') < text) low = middle + 1;
    else high = middle;
  }
  const shared = (secret = '') => {
    let length = 0;
    while (length < secret.length && secret[length] === text[length]) length += 1;
    return length;
  };
  return Math.max(shared(sorted[low - 1]), shared(sorted[low]));
}

function nameAround(text: string, start: number, end: number): string {
  const [first, last] = [start - 253, end + 253];
  while (start > first && NAME_CHARACTER.test(text.charAt(start - 1))) start -= 1;
  while (end < last && NAME_CHARACTER.test(text.charAt(end))) end += 1;
  return text.slice(start, end).replace(/^[.-]+|[.-]+$/g, '');
}
