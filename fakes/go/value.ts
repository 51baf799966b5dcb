import { isObject, type Json, type JsonObject } from '../values/json.ts';
import { goFloat, isInteger } from './float.ts';
import { sortedEntries } from './order.ts';
import { quote } from './quote.ts';

/** A number that an expression made. Those in the data are int64 when they are whole, and float64 otherwise. */
export class GoNumber {
  readonly type: 'int' | 'uint8' | 'float64';
  readonly value: number | bigint;

  constructor(type: GoNumber['type'], value: number | bigint) {
    this.type = type;
    this.value = value;
  }
}

/** Undefined is a key that is not there, which Go tells from a null. */
export type GoValue = Json | GoNumber | undefined;

export const plain = (value: GoValue): Json | undefined => (value instanceof GoNumber ? value.value : value);

export const isMap = (value: GoValue): value is JsonObject => isObject(plain(value));

export const isNil = (value: GoValue): value is null | undefined => value === null || value === undefined;

/** Go's `%T`. */
export function typeOf(value: GoValue): string {
  if (value instanceof GoNumber) return value.type;
  if (isNil(value)) return '<nil>';
  if (typeof value === 'object') return Array.isArray(value) ? '[]interface {}' : 'map[string]interface {}';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  return isInteger(value) ? 'int64' : 'float64';
}

/** Go's `%v`, or another verb if `scalar` says how that writes what the lists and maps hold. */
export function show(value: GoValue, scalar: (value: GoValue) => string = showScalar): string {
  if (Array.isArray(value)) return `[${value.map((item) => (item === null ? '<nil>' : show(item, scalar))).join(' ')}]`;
  if (!isMap(value)) return scalar(value);
  const fields = sortedEntries(value).map(
    ([key, item]) => `${scalar(key)}:${item === null ? '<nil>' : show(item, scalar)}`,
  );
  return `map[${fields.join(' ')}]`;
}

/** Go's `%#v`. */
export function showSyntax(value: GoValue): string {
  if (Array.isArray(value)) return `${typeOf(value)}{${value.map(showSyntax).join(', ')}}`;
  if (value === null) return 'interface {}(nil)';
  if (!isMap(value)) return typeof value === 'string' ? quote(value) : show(value);
  const fields = sortedEntries(value).map(([key, item]) => `${quote(key)}:${showSyntax(item)}`);
  return `${typeOf(value)}{${fields.join(', ')}}`;
}

function showScalar(value: GoValue): string {
  if (isNil(value)) return '<nil>';
  const scalar = plain(value) as string | number | bigint | boolean;
  return typeOf(value) === 'float64' ? goFloat(Number(scalar)) : String(scalar);
}
