import { at, isObject, type Json, type JsonObject, put } from '../../fakes/cluster/value.ts';
import type { Path } from './compare.ts';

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
