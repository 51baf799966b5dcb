import { entries, isObject, type Json } from '../../../../fakes/values/json.ts';
import { dottedPath, type Path, valueAt } from '../../../../fakes/values/paths.ts';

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

export function typeOf(value: Json | undefined): string {
  return value === null ? 'null' : Array.isArray(value) ? 'list' : typeof value === 'bigint' ? 'number' : typeof value;
}

/** A path that stands for the same field in every item of a list. */
export function generalPath(path: Path): string {
  return dottedPath(path.map((key) => (typeof key === 'number' ? 0 : key)));
}
