import type { Json, JsonObject } from '../values/json.ts';
import { byBytes } from './order.ts';

// eslint-disable-next-line no-control-regex -- these are the characters that need escaping.
const NEEDS_ESCAPE = /["\\<>&\x00-\x1f\u2028\u2029\ud800-\udfff]/;

interface GoJsonOptions {
  /** Spaces for each level. Absent for one line. */
  indent?: number;
  /** Go sorts the keys of a map, and keeps the order of a struct's fields. */
  keepOrder?: boolean;
}

/** JSON as Go's encoding/json writes it, without a final newline. */
export function goJson(value: Json | undefined, { indent = 0, keepOrder = false }: GoJsonOptions = {}): string {
  const step = ' '.repeat(indent);
  const colon = indent > 0 ? ': ' : ':';
  return write(value ?? null, indent > 0 ? '\n' : '');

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

function quote(text: string): string {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  return JSON.stringify(text.replace(/\p{Surrogate}/gu, '\ufffd')).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** What encoding/json calls a value in its errors. */
export function jsonType(value: Json): string {
  if (typeof value === 'bigint') return 'number';
  return Array.isArray(value) ? 'array' : typeof value === 'boolean' ? 'bool' : typeof value;
}
