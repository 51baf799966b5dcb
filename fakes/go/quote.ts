const ESCAPES = new Map([...'abfnrtv\\'].map((code, i) => [code, '\x07\b\f\n\r\t\v\\'[i]]));
const CODES = new Map([...ESCAPES].map(([code, sign]) => [sign, code])).set('"', '"');

/** Go's `%q`. */
export function quote(text: string): string {
  return `"${text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, escape)}"`;
}

/** Go's strconv.Unquote of a literal in any of the three quotes: undefined when it is malformed. */
export function goUnquote(literal: string): string | undefined {
  const [mark, body] = [literal.charAt(0), literal.slice(1, -1)];
  if (mark === '`') return body.replaceAll('\r', '');
  const bytes: Buffer[] = [];
  for (const [piece] of body.matchAll(
    /[^\\]+|\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|[0-3][0-7]{2}|.?)/gs,
  )) {
    const code = piece.slice(1);
    const named = code === mark ? mark : ESCAPES.get(code);
    if (!piece.startsWith('\\')) bytes.push(Buffer.from(piece));
    else if (named !== undefined) bytes.push(Buffer.from(named));
    else if (code.length < 3) return undefined;
    else if (/^u/i.test(code)) bytes.push(Buffer.from(String.fromCodePoint(parseInt(code.slice(1), 16))));
    else bytes.push(Buffer.of(code.startsWith('x') ? parseInt(code.slice(1), 16) : parseInt(code, 8)));
  }
  return Buffer.concat(bytes).toString();
}

/** Go's `%#U` of a text's first character: `U+007B '{'`. */
export function describeRune(text: string): string {
  const [character = ''] = text;
  const code = `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
  return /[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u.test(character) ? `${code} '${character}'` : code;
}

function escape(sign: string): string {
  if (CODES.has(sign)) return `\\${CODES.get(sign)}`;
  if (sign < '\x80') return `\\x${hex(sign, 2)}`;
  return sign.length === 1 ? `\\u${hex(sign, 4)}` : `\\U${hex(sign, 8)}`;
}

function hex(sign: string, digits: number): string {
  return sign.codePointAt(0)!.toString(16).padStart(digits, '0');
}
