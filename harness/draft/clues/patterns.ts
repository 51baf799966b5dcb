/** A character for each of `\d`, `\w` and the like. */
const ESCAPES: Record<string, string> = { d: '1', w: 'a', S: 'a', s: ' ', b: '' };
/** One character, escape or class, with its `*`, `+`, `?` or count. */
const ATOM = /(\\.|\[\^?(?:\[:\w+:\]|\\.|[^\]])+\]|.)(?:([*+?])\??|\{(\d+),?\d*\})?/gs;
/** A group with no group inside it: its first alternative, and the `?` or `*` that makes it optional. */
const INNER_GROUP = /(?<!\\)\((?:\?:|\?<\w+>)?((?:\\.|[^()|\\])*)(?:\\.|[^()\\])*\)([?*]?)\+?/;
const MOST_REPEATS = 64;

/** Tests text against a regular expression of grep, awk or jq. One that JavaScript cannot read matches nothing. */
export function isMatch(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern.replaceAll('[:digit:]', '\\d').replace(/\[:\w+:\]/g, '\\w')).test(text);
  } catch {
    return false;
  }
}

/** Some text that a regular expression matches, with `filler` where it leaves room. */
export function exampleOf(pattern: string, filler: string): string {
  const plain = firstAlternative(pattern);
  const body = plain.replace(/^\^|(?<!\\)\$$/g, '').replace(ATOM, (_, atom: string, repeat?: string, times = '1') => {
    if (repeat && repeat !== '?' && /^(\.|\[\^.*|\[a-z.*)$/.test(atom)) return filler;
    if (repeat === '*' || repeat === '?') return '';
    return characterFor(atom).repeat(Math.min(Number(times), MOST_REPEATS));
  });
  // A name starts and ends with a letter or a digit, and the filler keeps it apart from other names.
  const start = !plain.startsWith('^') && /^\W/.test(body) ? filler + body : body;
  if (plain.endsWith('$')) return start;
  if (/\W$/.test(body)) return start + filler;
  return start.includes(filler) ? start : `${start}-${filler}`;
}

/** The pattern without groups: each is replaced by its first alternative, or dropped if it is optional. */
function firstAlternative(pattern: string): string {
  const simpler = pattern.replace(INNER_GROUP, (_, first: string, optional: string) => (optional ? '' : first));
  return simpler === pattern ? (pattern.split(/\\?\|/)[0] ?? '') : firstAlternative(simpler);
}

function characterFor(atom: string): string {
  if (atom.startsWith('\\')) return ESCAPES[atom.slice(1)] ?? atom.slice(1);
  if (!atom.startsWith('[')) return atom;
  if (/digit|0-9/.test(atom)) return '1';
  return /^\[[[^]/.test(atom) ? 'a' : atom.replace(/^\[\\?/, '').charAt(0);
}
