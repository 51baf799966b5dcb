import type { KubeObject } from '../../../fakes/values/json.ts';
import { SHORTEST } from './spellings.ts';

export const MASK = '[secret]';
/** Below this length, a secret counts only as a word of its own. */
const WORD = 6;
/** jq cuts a value short in its errors, and so do seatrial's messages. */
const CUT = /^(\.\.\.|\u2026)/;
const NAME_CHARACTER = /[a-z0-9.-]/;

/**
 * Replaces secrets in text, in time that grows with the text and hardly with their number.
 * Part of an object's name is left alone: a Secret often holds a namespace or a user that is named like a release.
 */
export function masker(spellings: Iterable<string>, names: Set<string>): (text: string, mask?: string) => string {
  const secrets = new Set([...spellings].filter(({ length }) => length >= SHORTEST));
  const sorted = [...secrets].sort();
  const starts = new Set(sorted.map((secret) => secret.slice(0, SHORTEST)));

  function secretLength(text: string, start: number): number {
    if (!starts.has(text.slice(start, start + SHORTEST))) return 0;
    const shared = longestShared(sorted, text.slice(start));
    if (shared >= WORD && CUT.test(text.slice(start + shared, start + shared + 3))) return shared;
    for (let end = start + shared; end >= start + SHORTEST; end -= 1) {
      if (!secrets.has(text.slice(start, end))) continue;
      const isWord = end - start >= WORD || !/[a-z]/i.test(text.charAt(start - 1) + text.charAt(end));
      if (isWord && !names.has(nameAround(text, start, end))) return end - start;
    }
    return 0;
  }

  return (text, mask = MASK) => {
    let masked = '';
    let copied = 0;
    for (let start = 0; secrets.size > 0 && start < text.length; start += 1) {
      const length = secretLength(text, start);
      if (length === 0) continue;
      if (start >= copied) masked += text.slice(copied, start) + mask;
      copied = Math.max(copied, start + length);
    }
    return masked + text.slice(copied);
  };
}

export function namesIn(objects: KubeObject[]): Set<string> {
  return new Set(objects.flatMap(({ metadata: { name, namespace = name } }) => [name, namespace]));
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
  while (NAME_CHARACTER.test(text.charAt(start - 1))) start -= 1;
  while (NAME_CHARACTER.test(text.charAt(end))) end += 1;
  return text.slice(start, end).replace(/^[.-]+|[.-]+$/g, '');
}
