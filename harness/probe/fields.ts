import { at, entries, isObject, type Json, type JsonObject, put } from '../../fakes/cluster/value.ts';
import { dottedPath, type Path } from '../attempt/compare.ts';

export interface Field {
  path: Path;
  value: Json | undefined;
}

/** The field at a path, and every field under it. */
export function fieldsUnder(object: Json, path: Path): Field[] {
  const value = valueAt(object, path);
  const keys = Array.isArray(value) ? [...value.keys()] : isObject(value) ? entries(value).map(([key]) => key) : [];
  return [{ path, value }, ...keys.flatMap((key) => fieldsUnder(object, [...path, key]))];
}

export function valueAt(object: Json | undefined, path: Path): Json | undefined {
  return path.reduce<Json | undefined>(
    (value, key) => (typeof key === 'string' ? at(value, key) : Array.isArray(value) ? value[key] : undefined),
    object,
  );
}

/** A copy with one field set, or removed if the value is undefined. */
export function withField<T extends Json | undefined>(object: T, [key, ...rest]: Path, value: Json | undefined): T {
  if (key === undefined) return value as T;
  const inner = withField(valueAt(object, [key]), rest, value);
  if (Array.isArray(object))
    return object.flatMap((item, i) => (i !== key ? [item] : inner === undefined ? [] : [inner])) as T;
  const copy: JsonObject = isObject(object) ? { ...object } : {};
  if (inner === undefined) delete copy[key];
  else put(copy, String(key), inner);
  return copy as T;
}

export function typeOf(value: Json | undefined): string {
  return value === null ? 'null' : Array.isArray(value) ? 'list' : typeof value === 'bigint' ? 'number' : typeof value;
}

/** A path that stands for the same field in every item of a list. */
export function generalPath(path: Path): string {
  return dottedPath(path.map((key) => (typeof key === 'number' ? 0 : key)));
}
