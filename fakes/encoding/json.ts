import { randomUUID } from 'node:crypto';
import type { Json } from '../values/json.ts';

// JSON.parse and JSON.stringify know no 64-bit integers, so those travel through them as marked strings.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Parses one JSON value with its 64-bit integers intact. Throws a SyntaxError. */
export function parseJson(text: string): Json {
  const plain = JSON.parse(text) as Json;
  if (!/(?:^|[\s:,[-])\d{16}/.test(text)) return plain;
  const marked = text.replace(TOKEN, (token) => (needsBigint(token) ? `"${MARK}${token}"` : token));
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === 'string' && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  ) as Json;
}

/** JSON.stringify that also takes 64-bit integers. Keys keep their order. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    // It refuses a bigint. Looking at each item takes several times as long.
    const mark = (_: string, item: unknown) => (typeof item === 'bigint' ? `${MARK}${item}` : item);
    return JSON.stringify(value, mark, indent).replace(MARKED, '$1');
  }
}

function needsBigint(token: string): boolean {
  if (!/^-?\d{16,19}$/.test(token) || Number.isSafeInteger(Number(token))) return false;
  return BigInt.asIntN(64, BigInt(token)) === BigInt(token);
}
