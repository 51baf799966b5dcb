import { resolvePlain } from './resolve.ts';

/** A line is folded at the first space past this column. */
const WIDTH = 80;
const UNPRINTABLE = /[^\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]CLOCK(?:Z|[+-]\d\d:\d\d)| +CLOCK)?$/.source.replaceAll(
  'CLOCK',
  /(?:[01]?\d|2[0-3]):[0-5]?\d:[0-5]?\d(?:[.,]\d+)?/.source,
);
const TIME = new RegExp(TIMESTAMP);
const NOT_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $/;
const ESCAPES = new Map([...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029'].map((c, i) => [c, '0abtnvfre"\\NLP'[i]]));

interface Place {
  /** Where the scalar starts. A key is never folded, so it starts at -Infinity. */
  column: number;
  /** Of the lines after the first. */
  indent: number;
}

/** A string in the style that go-yaml picks for it. */
export function yamlString(text: string, place: Place): string {
  if (isPlainWord(text)) return text;
  if (UNPRINTABLE.test(text) || text.includes(' \n')) return doubleQuoted(text, place);
  if (text.includes('\n')) return text.endsWith(' ') ? doubleQuoted(text, place) : literal(text, place.indent);
  if (resolvePlain(text) !== text || BASE_60.test(text) || isTimestamp(text)) return doubleQuoted(text, place);
  if (!NOT_PLAIN.test(text)) return fold(text, place, /(?<! ) (?! )/g);
  return fold(`'${text.replaceAll("'", "''")}'`, place, /(?<! |^') (?! |'$)/g);
}

/** Most keys and values are such words, which need no quotes and cannot be folded. */
export function isPlainWord(text: string): boolean {
  return /^[A-Za-z][\w./-]*$/.test(text) && resolvePlain(text) === text;
}

function literal(text: string, indent: number): string {
  const indentHint = /^[ \n]/.test(text) ? '2' : '';
  const chomping = text === '\n' || text.endsWith('\n\n') ? '+' : text.endsWith('\n') ? '' : '-';
  return `|${indentHint}${chomping}\n${text.replace(/^(?=.)/gm, ' '.repeat(indent))}`;
}

function doubleQuoted(text: string, place: Place): string {
  const escaped = text.replace(/["\\\u2028\u2029]|[^\x20-\x7e\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu, escape);
  return fold(`"${escaped}"`, place, /(?<! |^") (?!"$)/g);
}

function escape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code <= 0xff ? ['x', 2] : code <= 0xffff ? ['u', 4] : ['U', 8];
  return `\\${ESCAPES.get(character) ?? letter + code.toString(16).toUpperCase().padStart(width, '0')}`;
}

function fold(text: string, { column, indent }: Place, foldable: RegExp): string {
  if (column + text.length <= WIDTH) return text;
  let origin = column;
  return text.replace(foldable, (space, offset: number) => {
    if (origin + offset <= WIDTH) return space;
    // A space at the start of a line would be lost, so it is escaped.
    const guard = text[offset + 1] === ' ' ? '\\' : '';
    origin = indent + guard.length - offset - 1;
    return `\n${' '.repeat(indent)}${guard}`;
  });
}

function isTimestamp(text: string): boolean {
  const [, year, month, day] = (TIME.exec(text) ?? []).map(Number);
  if (year === undefined || month === undefined) return false;
  return new Date(Date.UTC(year + 2000, month - 1, day)).getUTCMonth() === month - 1;
}
