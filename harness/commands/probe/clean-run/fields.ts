import { entries, isObject, type Json } from '../../../../fakes/values/json.ts';
import { dottedPath, type Path, valueAt } from '../../../../fakes/values/paths.ts';
import type { Change, FieldChange } from '../../../objects/compare.ts';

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

/** A path with every list index set to 0, so that it is the same for all the items of a list. */
export function generalPath(path: Path): string {
  return dottedPath(path.map((key) => (typeof key === 'number' ? 0 : key)));
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((key, i) => key === path[i]);
}

/** Removes some fields from changes. A changed object that has no field left is removed too. */
export function withoutFields(changes: Change[], isIgnored: (field: FieldChange, change: Change) => boolean): Change[] {
  return changes
    .map((change) => ({ ...change, fields: change.fields.filter((field) => !isIgnored(field, change)) }))
    .filter(({ change, fields }) => change !== 'changed' || fields.length > 0);
}
