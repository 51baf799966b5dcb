import type { Json } from '../../../fakes/values/json.ts';
import type { Path } from '../../../fakes/values/paths.ts';

/** A value that a script looks for, or a regular expression that it matches. */
export type Wanted = { value: Json } | { pattern: string };

/** A field that a script reads. */
export interface FieldClue {
  path: Path;
  wanted?: Wanted;
}

const CLASSES: Record<string, string> = { d: '1', w: 'a', S: 'a', s: ' ', b: '' };
const ATOM = /(\\.|\[\^?(?:\[:\w+:\]|\\.|[^\]])+\]|.)(?:([*+?])\??|\{(\d+),?\d*\})?/gs;

export function isMatch(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern.replaceAll('[:digit:]', '\\d').replace(/\[:\w+:\]/g, '\\w')).test(text);
  } catch {
    return false;
  }
}

/** Some text that a regular expression matches, with `filler` where it leaves room. */
export function exampleOf(pattern: string, filler: string): string {
  let plain = pattern;
  // The first alternative of each group stands for the group.
  for (let last = ''; last !== plain;) {
    last = plain;
    plain = plain.replace(
      /(?<!\\)\((?:\?:|\?<\w+>)?((?:\\.|[^()|\\])*)(?:\\.|[^()\\])*\)([?*]?)\+?/,
      (_, first, rare) => (rare ? '' : String(first)),
    );
  }
  plain = plain.split(/\\?\|/)[0] ?? '';
  const body = plain.replace(/^\^|(?<!\\)\$$/g, '').replace(ATOM, (_, atom: string, repeat?: string, times = '1') => {
    if (repeat && repeat !== '?' && /^(\.|\[\^.*|\[a-z.*)$/.test(atom)) return filler;
    if (repeat === '*' || repeat === '?') return '';
    const inClass = /digit|0-9/.test(atom) ? '1' : /^\[[[^]/.test(atom) ? 'a' : atom.replace(/^\[\\?/, '')[0];
    const one = atom.startsWith('\\')
      ? (CLASSES[atom.slice(1)] ?? atom.slice(1))
      : atom.startsWith('[')
        ? inClass
        : atom;
    return (one ?? '').repeat(Math.min(Number(times), 64));
  });
  const before = !plain.startsWith('^') && /^\W/.test(body) ? filler : '';
  const isOpen = !plain.endsWith('$') && (/\W$/.test(body) || !(before + body).includes(filler));
  return before + body + (isOpen ? (/\W$/.test(body) ? '' : '-') + filler : '');
}
