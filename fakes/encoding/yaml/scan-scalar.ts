import type { Cursor } from './cursor.ts';

/** A word, and those that follow it on its line after single spaces. */
const BLOCK_WORDS = /[^ \t\n:]*(?:(?::(?![ \t\n])| (?=[^ \t\n:#]))[^ \t\n:]*)*/y;
const FLOW_WORD = /[^ \t\n:,?[\]{}]*(?::(?![ \t\n])[^ \t\n:,?[\]{}]*)*/y;
const BLANKS = /[ \t]*/y;
const SPACES = / */y;
const REST_OF_LINE = /[^\n]*/y;
const QUOTED_WORD = { "'": /[^' \t\n]*/y, '"': /[^"\\ \t\n]*/y };
const ESCAPES = new Map(
  [...'0abt\tnvfre "\'\\N_LP'].map((code, i) => [code, '\0\x07\b\t\t\n\v\f\r\x1b "\'\\\x85\xa0\u2028\u2029'[i]]),
);
const HEX_DIGITS: Record<string, number> = { x: 2, u: 4, U: 8 };

/** An unquoted scalar, which goes on over the lines that are indented past `indent`. */
export function scanPlain(cursor: Cursor, indent: number, inFlow: boolean): string {
  let text = '';
  for (let gap = ''; !cursor.isAtMarker && cursor.char() !== '#';) {
    const word = cursor.take(inFlow ? FLOW_WORD : BLOCK_WORDS);
    if (word === '') break;
    text += gap + word;
    if (!cursor.isBlank()) break;
    gap = fold(cursor, indent);
    if (!inFlow && cursor.column <= indent) break;
  }
  return text;
}

/** A quoted scalar. Its lines need no indentation, whatever the YAML standard says. */
export function scanQuoted(cursor: Cursor, quote: '"' | "'"): string {
  let text = '';
  for (cursor.offset++; ;) {
    if (cursor.isAtMarker) cursor.fail('found unexpected document indicator');
    text += cursor.take(QUOTED_WORD[quote]);
    if (cursor.char() === '') cursor.fail('found unexpected end of stream');
    if (cursor.isBlank()) text += fold(cursor, -1);
    else if (cursor.char() === '\\') text += escape(cursor);
    else if (quote === "'" && cursor.take(/''/y)) text += quote;
    else break;
  }
  cursor.offset++;
  return text;
}

/** A scalar after `|` or `>`, in a collection that is indented by `outer`. */
export function scanBlock(cursor: Cursor, outer: number): string {
  const header = cursor.take(/[|>](?:[-+]\d?|\d[-+]?)?/y);
  if (header.includes('0')) cursor.fail('found an indentation indicator equal to 0');
  cursor.take(/[ \t]*(?:#[^\n]*)?/y);
  if (!cursor.takeBreak()) cursor.fail('did not find expected comment or line break');
  const stated = Number(header.replace(/\D/g, ''));
  let indent = stated > 0 ? Math.max(outer, 0) + stated : Infinity;
  let widest = 0;
  let breaks = emptyLines();
  if (stated === 0) indent = Math.max(widest, outer + 1, 1);

  let text = '';
  let previous: string | undefined;
  while (cursor.column === indent && cursor.char() !== '') {
    const line = cursor.take(REST_OF_LINE);
    const folds = header.startsWith('>') && previous !== undefined && !/^[ \t]/.test(previous) && !/^[ \t]/.test(line);
    text += (folds ? breaks || ' ' : (previous === undefined ? '' : '\n') + breaks) + line;
    previous = line;
    cursor.takeBreak();
    breaks = emptyLines();
  }
  return text + (previous === undefined || header.includes('-') ? '' : '\n') + (header.includes('+') ? breaks : '');

  function emptyLines(): string {
    for (let found = ''; ; found += '\n') {
      cursor.take(SPACES);
      cursor.offset = Math.min(cursor.offset, cursor.lineStart + indent);
      widest = Math.max(widest, cursor.column);
      if (cursor.column < indent && cursor.char() === '\t')
        cursor.fail('found a tab character where an indentation space is expected');
      if (!cursor.takeBreak()) return found;
    }
  }
}

/** The white space between two words: as it is within a line, and one space for a single line break. */
function fold(cursor: Cursor, indent: number): string {
  const blanks = cursor.take(BLANKS);
  let breaks = 0;
  for (; cursor.takeBreak(); breaks++) {
    cursor.take(SPACES);
    if (cursor.char() !== '\t') continue;
    if (cursor.column <= indent) cursor.fail('found a tab character that violates indentation');
    cursor.take(BLANKS);
  }
  return breaks === 0 ? blanks : '\n'.repeat(breaks - 1) || ' ';
}

function escape(cursor: Cursor): string {
  const code = cursor.char(1);
  cursor.offset++;
  if (code === '\n') return fold(cursor, -1).replace(' ', '');
  cursor.offset++;
  const length = HEX_DIGITS[code];
  if (length === undefined) return ESCAPES.get(code) ?? cursor.fail('found unknown escape character');
  const digits = cursor.text.slice(cursor.offset, cursor.offset + length);
  if (!/^[\da-f]+$/i.test(digits)) cursor.fail('did not find expected hexdecimal number');
  const point = parseInt(digits, 16);
  if ((point >= 0xd800 && point <= 0xdfff) || point > 0x10ffff)
    cursor.fail('found invalid Unicode character escape code');
  cursor.offset += length;
  return String.fromCodePoint(point);
}
