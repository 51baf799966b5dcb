import type { Json, JsonObject } from '../cluster/value.ts';
import { quoteByte, scanJson } from './json-syntax.ts';

const GO_MAX_DEPTH = 10_000;
// eslint-disable-next-line no-control-regex -- these are the characters that need escaping.
const NEEDS_ESCAPE = /["\\<>&\x00-\x1f\u2028\u2029\ud800-\udfff]/;

export interface GoJsonOptions {
  /** Spaces for each level. Absent for one line. */
  indent?: number;
  /** Go sorts the keys of a map, and keeps the order of a struct's fields. */
  keepOrder?: boolean;
}

/** JSON as Go's encoding/json writes it, without a final newline. */
export function goJson(value: Json, { indent = 0, keepOrder = false }: GoJsonOptions = {}): string {
  const step = ' '.repeat(indent);
  const colon = indent > 0 ? ': ' : ':';
  return write(value, indent > 0 ? '\n' : '');

  function write(item: Json, margin: string): string {
    if (typeof item === 'string') return quote(item);
    if (typeof item !== 'object' || item === null) return String(item);
    const inner = margin + step;
    const parts = Array.isArray(item) ? item.map((each) => write(each, inner)) : fields(item, inner);
    const [open, close] = Array.isArray(item) ? '[]' : '{}';
    return parts.length === 0 ? `${open}${close}` : `${open}${inner}${parts.join(`,${inner}`)}${margin}${close}`;
  }

  function fields(object: JsonObject, margin: string): string[] {
    const keys = Object.keys(object).filter((key) => object[key] !== undefined);
    return (keepOrder ? keys : keys.sort(byBytes)).map(
      (key) => quote(key) + colon + write(object[key] ?? null, margin),
    );
  }
}

/** What json.Unmarshal says of a text that is not one JSON value. */
export function goJsonError(text: string): string | undefined {
  const { end, problem } = scanJson(text, 0, GO_MAX_DEPTH);
  return problem ?? (end < text.length ? `invalid character ${quoteByte(text, end)} after top-level value` : undefined);
}

/** Go's order of strings, by UTF-8 bytes. It differs from JavaScript's only between surrogates and what follows them. */
export function byBytes(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

function quote(text: string): string {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  return JSON.stringify(text.replace(/\p{Surrogate}/gu, '\ufffd')).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
