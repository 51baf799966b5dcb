import { decodeBase64 } from '../../go/base64.ts';
import { goJson } from '../../go/json.ts';
import { quote } from '../../go/quote.ts';
import type { Json } from '../../values/json.ts';
import { canonicalQuantity } from './quantity.ts';

/** How Go reads a JSON value into one of its scalar types. */
interface Scalar {
  zero: Json;
  /** The value as it is written back; undefined for the wrong JSON type; an Error for bad content. */
  read(value: Json): Json | Error | undefined;
}

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)$/;

export const SCALARS: Record<string, Scalar> = {
  string: { zero: '', read: (value) => (typeof value === 'string' ? value : undefined) },
  bool: { zero: false, read: (value) => (typeof value === 'boolean' ? value : undefined) },
  int32: { zero: 0, read: int32 },
  int64: { zero: 0, read: (value) => (typeof value === 'bigint' || Number.isSafeInteger(value) ? value : undefined) },
  IntOrString: { zero: 0, read: (value) => (typeof value === 'string' ? value : int32(value)) },
  Quantity: { zero: '0', read: readQuantity },
  Time: { zero: null, read: (value) => (typeof value === 'string' ? time(value) : undefined) },
  MicroTime: { zero: null, read: (value) => (typeof value === 'string' ? microTime(value) : undefined) },
  '[]uint8': { zero: '', read: (value) => (typeof value === 'string' ? base64(value) : undefined) },
};

/** A time as the server writes it, to the second. */
export function timestamp(milliseconds: number): string {
  return `${new Date(milliseconds).toISOString().slice(0, 19)}Z`;
}

export function isTime(text: string): boolean {
  return RFC_3339.test(text) && !Number.isNaN(Date.parse(text));
}

function int32(value: Json): Json | undefined {
  return typeof value === 'number' && (value | 0) === value ? value : undefined;
}

export function readQuantity(value: Json): string | Error {
  const text = typeof value === 'string' ? value.trim() : goJson(value);
  const wellFormed = /^[-+]?[\d.]+[eEinumkKMGTP]*[-+]?\d*$/.test(text);
  const why = wellFormed
    ? "unable to parse quantity's suffix"
    : "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
  return canonicalQuantity(text) ?? new Error(why);
}

function time(text: string): Json | Error {
  if (!isTime(text)) return badTime(text, '2006-01-02T15:04:05Z07:00');
  return text.length === 20 ? text : timestamp(Date.parse(text));
}

function microTime(text: string): Json | Error {
  const fraction = /\.\d{6}(?!\d)/.exec(text)?.[0];
  if (!isTime(text) || !fraction) return badTime(text, '2006-01-02T15:04:05.000000Z07:00');
  return timestamp(Date.parse(text)).replace('Z', `${fraction}Z`);
}

/** Go names the first part of the layout that the text does not fit. */
function badTime(text: string, layout: string): Error {
  let rest = text;
  for (const part of layout.match(/Z07:00|\.0+|\d+|./g) ?? []) {
    const fits = new RegExp(
      `^${part === 'Z07:00' ? '(Z|[-+]\\d\\d:\\d\\d)' : part.replace('.', '\\.').replace(/\d/g, '\\d')}`,
    );
    if (!fits.test(rest)) {
      return new Error(`parsing time ${quote(text)} as "${layout}": cannot parse ${quote(rest)} as "${part}"`);
    }
    rest = rest.replace(fits, '');
  }
  return new Error(`parsing time ${quote(text)}: ${rest ? `extra text: ${quote(rest)}` : 'out of range'}`);
}

function base64(text: string): Json | Error {
  const bytes = decodeBase64(text);
  if (bytes instanceof Error) return bytes;
  const written = bytes.toString('base64');
  // A helm Secret is large, and one copy of it is enough.
  return written === text ? text : written;
}
