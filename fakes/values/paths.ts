import { isObject, put, type Json, type JsonObject } from './json.ts';

/** The keys and list positions that lead to a field. Where no key has a dot, `a.b` stands for `['a', 'b']`. */
export type Path = (string | number)[];

const KEYS = new Map<string, string[]>([['', []]]);

export function valueAt(value: Json | undefined, path: string | Path): Json | undefined {
  for (const key of keysOf(path)) value = child(value, key);
  return value;
}

// A seed is not validated, so any field may be missing or of the wrong type. These read such a field as empty.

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

/** A copy with the value at a path set, or removed when it is undefined. The rest is shared. */
export function withValue<T extends Json | undefined>(object: T, path: string | Path, value: Json | undefined): T {
  return valueAt(object, path) === value ? object : (replaced(object, keysOf(path), value) as T);
}

/** `withValue` for each path. */
export function withValues<T extends JsonObject>(object: T, values: Record<string, Json | undefined>): T {
  return Object.entries(values).reduce((result, [path, value]) => withValue(result, path, value), object);
}

/** Sets the paths that have no value yet. */
export function withDefaultValues<T extends JsonObject>(object: T, values: Record<string, Json | undefined>): T {
  return Object.entries(values).reduce(
    (result, [path, value]) => withValue(result, path, valueAt(result, path) ?? value),
    object,
  );
}

/** `spec.values.hosts[0]`, `metadata.labels['a.b/c']`: with `$.` before it, a JSONPath. */
export function dottedPath(path: Path): string {
  const step = (key: string | number) =>
    typeof key === 'number' ? `[${key}]` : /^[\w-]+$/.test(key) ? `.${key}` : `['${key}']`;
  return path.map(step).join('').replace(/^\./, '');
}

function child(value: Json | undefined, key: string | number): Json | undefined {
  if (typeof key === 'number') return Array.isArray(value) ? value[key] : undefined;
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

function replaced(parent: Json | undefined, [key, ...rest]: Path, value: Json | undefined): Json | undefined {
  if (key === undefined) return value;
  const item = replaced(child(parent, key), rest, value);
  if (Array.isArray(parent) && typeof key === 'number')
    return item === undefined ? parent.toSpliced(key, 1) : parent.toSpliced(key, 1, item);
  const copy = isObject(parent) ? { ...parent } : {};
  if (item === undefined) delete copy[key];
  else put(copy, String(key), item);
  return copy;
}

/** The same few paths are read on every write, and splitting them anew would be a fifth of its cost. */
function keysOf(path: string | Path): Path {
  if (typeof path !== 'string') return path;
  return KEYS.get(path) ?? KEYS.set(path, path.split('.')).get(path)!;
}

/** The keys of a JSON pointer, such as `/metadata/labels/a~1b`. */
export function pointerKeys(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}
