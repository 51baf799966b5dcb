import { QUOTINGS } from './quotings.ts';

/** Shorter text turns up everywhere by chance, and masking it would give it away. */
export const SHORTEST = 4;
/** The same, for a piece of a value. */
const SHORTEST_PIECE = 8;
/** A larger value is an archive or a helm release, whose pieces no script handles. */
const LARGEST_SPLIT = 16 * 1024;
/** A longer value is a file, which is also known line by line. */
const LONGEST_REQUOTED = 1024;
const CREDENTIAL =
  /(?:pass|pwd|secret|token|key|auth|credential)[\w.-]{0,40}["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s{[|>]\S*))|:\/\/[^:/\s]*:([^@\s]+)@/gi;

/** The ways in which a script is likely to show a Secret's value, given as its bytes, a character a byte. */
export function spellingsOf(value: string): string[] {
  const bytes = Buffer.from(value, 'latin1');
  const text = bytes.toString().trim();
  const encoded = bytes.toString('base64');
  if (isArchive(value)) return [text, encoded];
  const lines = text.includes('\n') ? text.split('\n').map((line) => line.trim()) : [];
  return [
    encoded,
    btoa(encoded),
    // base64 wraps its output.
    ...[...(encoded.match(/.{1,76}/g) ?? []), ...lines].filter((piece) => piece.length >= SHORTEST_PIECE),
    ...[text, ...credentialsIn(text)].flatMap(escapings),
  ];
}

/** helm stores a release gzipped, in base64. */
export function isArchive(value: string): boolean {
  return value.length > LARGEST_SPLIT || value.startsWith('H4sI');
}

/** What a script may pick out of a file of settings: the value of `password: …`, or the password of a URL. */
export function credentialsIn(text: string): string[] {
  return [...text.matchAll(CREDENTIAL)]
    .map((match) => match.slice(1).join(''))
    .filter((found) => found.length >= SHORTEST && !/^(true|false|null|REDACTED)\W*$/.test(found));
}

/** The text as it is, in base64, and quoted once or twice, as when `set -x` shows a JSON patch. */
export function escapings(text: string): string[] {
  const quoted = (texts: string[]) => [
    ...new Set(texts.flatMap((each) => [each, ...QUOTINGS.map((quote) => quote(each))])),
  ];
  const once = quoted([text]);
  return [...(once.length > 1 && text.length <= LONGEST_REQUOTED ? quoted(once) : once), ...inBase64(text)];
}

/** Text alone, after `echo`, and as it reads inside longer text such as `user:password`, at each of three offsets. */
function inBase64(text: string): string[] {
  const encode = (plain: string) => Buffer.from(plain).toString('base64');
  const inner = [0, 1, 2].map((offset) =>
    encode(' '.repeat(offset) + text).slice(
      Math.ceil((offset * 4) / 3),
      Math.floor(((offset + Buffer.byteLength(text)) * 4) / 3),
    ),
  );
  return [encode(text), encode(`${text}\n`), ...inner.filter((piece) => piece.length >= SHORTEST_PIECE)];
}
