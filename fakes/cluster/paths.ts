import { isObject, put, type Json, type JsonObject } from './value.ts';

const KEYS = new Map<string, string[]>([['', []]]);

// A seed is not validated, so any field may be missing or of the wrong type. These read such a field as empty.

export function valueAt(value: Json | undefined, path: string): Json | undefined {
  for (const key of keysOf(path)) value = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

export function textAt(value: Json | undefined, path: string): string {
  const found = valueAt(value, path);
  return typeof found === 'string' ? found : '';
}

export function numberAt(value: Json | undefined, path: string): number | undefined {
  const found = valueAt(value, path);
  return typeof found === 'number' ? found : undefined;
}

export function objectAt(value: Json | undefined, path: string): JsonObject {
  const found = valueAt(value, path);
  return isObject(found) ? found : {};
}

export function listAt(value: Json | undefined, path: string): Json[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
}

export function textsAt(value: Json | undefined, path: string): string[] {
  return listAt(value, path).filter((item) => typeof item === 'string');
}

export function objectsAt(value: Json | undefined, path: string): JsonObject[] {
  return listAt(value, path).filter(isObject);
}

/** A copy with the value at a dotted path set, or removed when it is undefined. The rest is shared. */
export function withValue<T extends JsonObject>(object: T, path: string, value: Json | undefined): T {
  return valueAt(object, path) === value ? object : replaced(object, keysOf(path), value);
}

/** `withValue` for each path. */
export function withValues<T extends JsonObject>(object: T, values: Record<string, Json | undefined>): T {
  return Object.entries(values).reduce((result, [path, value]) => withValue(result, path, value), object);
}

/** Sets the paths that have no value yet. */
export function withDefaults<T extends JsonObject>(object: T, values: Record<string, Json | undefined>): T {
  return Object.entries(values).reduce(
    (result, [path, value]) => withValue(result, path, valueAt(result, path) ?? value),
    object,
  );
}

function replaced<T extends JsonObject>(object: T, [key = '', ...rest]: string[], value: Json | undefined): T {
  const item = rest.length > 0 ? replaced(objectAt(object, key), rest, value) : value;
  const copy = { ...object };
  if (item === undefined) delete copy[key];
  else put(copy, key, item);
  return copy;
}

/** The same few paths are read on every write, and splitting them anew would be a fifth of its cost. */
function keysOf(path: string): string[] {
  if (!KEYS.has(path)) KEYS.set(path, path.split('.'));
  return KEYS.get(path)!;
}
