import { quote } from './quote.ts';

/* eslint-disable no-control-regex -- JSON forbids control characters in strings. */
const SPACE = /[ \t\r\n]*/y;
const PLAIN_TEXT = /[^"\\\x00-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{0,4})?/y;
const NUMBER = /-?(?:(?:0|[1-9]\d*)(?:\.(?!\d)|(?:\.\d+)?(?:[eE][+-]?\d*)?))?/y;
const LITERALS: Record<string, string> = { t: 'true', f: 'false', n: 'null' };

const GO_MAX_DEPTH = 10_000;

interface Scanned {
  /** Where the next value starts, or where the problem is. */
  end: number;
  /** In the words of Go's encoding/json. */
  problem?: string;
}

/** What json.Unmarshal says of a text that is not one JSON value. */
export function goJsonError(text: string): string | undefined {
  const { end, problem } = scanJson(text, 0, GO_MAX_DEPTH);
  return problem ?? (end < text.length ? `invalid character ${quoteByte(text, end)} after top-level value` : undefined);
}

/** Finds the end of the JSON value at an offset, without building it. */
export function scanJson(text: string, start: number, maxDepth: number): Scanned {
  let at = start;
  const closers: string[] = [];
  const skip = (pattern: RegExp) => {
    pattern.lastIndex = at;
    pattern.test(text);
    at = pattern.lastIndex;
  };
  const next = () => {
    if (text.charCodeAt(at) <= 32) skip(SPACE);
    return text[at] ?? '';
  };
  const context = walk();
  if (context === undefined) return { end: at };
  if (at >= text.length) return { end: at, problem: 'unexpected end of JSON input' };
  return { end: at, problem: `invalid character ${quoteByte(text, at)} ${context}` };

  function walk(): string | undefined {
    for (;;) {
      const problem = (closers.at(-1) === '}' ? key() : undefined) ?? openOrScalar();
      if (problem === 'opened') continue;
      if (problem !== undefined) return problem;
      for (; next() === closers.at(-1); at++) closers.pop();
      if (closers.length === 0) return undefined;
      if (text[at] !== ',') return closers.at(-1) === '}' ? 'after object key:value pair' : 'after array element';
      at++;
    }
  }

  function key(): string | undefined {
    const problem = next() === '"' ? string() : 'looking for beginning of object key string';
    if (problem !== undefined || next() !== ':') return problem ?? 'after object key';
    at++;
    return undefined;
  }

  function openOrScalar(): string | undefined {
    const first = next();
    if (first === '"') return string();
    if (first !== '{' && first !== '[') return /[-\d]/.test(first) ? number() : literal(LITERALS[first]);
    if (closers.push(first === '{' ? '}' : ']') > maxDepth) return 'exceeded max depth';
    at++;
    return next() === closers.at(-1) ? undefined : 'opened';
  }

  function string(): string | undefined {
    for (at++, skip(PLAIN_TEXT); text[at] === '\\'; skip(PLAIN_TEXT)) {
      const from = at;
      skip(ESCAPE);
      if (at - from === 1) return 'in string escape code';
      if (text[from + 1] === 'u' && at - from < 6) return 'in \\u hexadecimal character escape';
    }
    if (text[at] !== '"') return 'in string literal';
    at++;
    return undefined;
  }

  function number(): string | undefined {
    const from = at;
    skip(NUMBER);
    if (/\d/.test(text.charAt(at - 1))) return undefined;
    if (at - from === 1) return 'in numeric literal';
    return text[at - 1] === '.' ? 'after decimal point in numeric literal' : 'in exponent of numeric literal';
  }

  function literal(word: string | undefined): string | undefined {
    if (word === undefined) return 'looking for beginning of value';
    for (const letter of word) {
      if (text[at] !== letter) return `in literal ${word} (expecting '${letter}')`;
      at++;
    }
    return undefined;
  }
}

/** Go names the first byte of the character, as if it were Latin-1. */
function quoteByte(text: string, at: number): string {
  const byte = Buffer.from(text.slice(at, at + 2)).toString('latin1', 0, 1);
  return byte === '"' ? `'"'` : byte === "'" ? `'\\''` : `'${quote(byte).slice(1, -1)}'`;
}
