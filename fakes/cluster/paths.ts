import { at, isObject, put, type Json, type JsonObject } from './value.ts';

// A seed is not validated, so any field may be missing or of the wrong type. These read such a field as empty.

export function valueAt(value: Json | undefined, path: string): Json | undefined {
  return path === '' ? value : at(value, ...path.split('.'));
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
  if (valueAt(object, path) === value) return object;
  const [key = '', ...rest] = path.split('.');
  const item = rest.length > 0 ? withValue(objectAt(object, key), rest.join('.'), value) : value;
  const copy = { ...object };
  if (item === undefined) delete copy[key];
  else put(copy, key, item);
  return copy;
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
