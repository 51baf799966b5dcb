import { dnsLabelErrors } from '../../names.ts';
import { objectsAt, textAt, valueAt } from '../../../values/paths.ts';
import { cause, type Cause } from '../../refusals.ts';
import { equal, type Json, type JsonObject, type KubeObject } from '../../../values/json.ts';

/** The causes, if the condition holds. */
export function when(condition: unknown, ...causes: Cause[]): Cause[] {
  return condition ? causes : [];
}

export function changed(object: Json, old: Json, path: string): boolean {
  return !equal(valueAt(object, path), valueAt(old, path));
}

/** A field that every real object has cannot change. A partial seed that lacks it may still be given it. */
export function immutable(object: KubeObject, old: KubeObject, ...paths: string[]): Cause[] {
  return fixed(object, old, ...paths.filter((path) => valueAt(old, path)));
}

/** An optional field that can be neither added, changed nor removed. */
export function fixed(object: KubeObject, old: KubeObject, ...paths: string[]): Cause[] {
  return paths
    .filter((path) => changed(object, old, path))
    .map((path) => cause.invalid(path, valueAt(object, path), 'field is immutable'));
}

export function notNegative(object: Json, ...paths: string[]): Cause[] {
  return paths.flatMap((path) => {
    const value = valueAt(object, path);
    return when(
      typeof value === 'number' && value < 0,
      cause.invalid(path, value, 'must be greater than or equal to 0'),
    );
  });
}

/** Causes found in a part of an object, with their fields named from its root. */
export function under(path: string, causes: Cause[]): Cause[] {
  return causes.map(({ field, message }) => ({ field: field === '' ? path : `${path}.${field}`, message }));
}

/** The causes in each item of a list. */
export function each(parent: Json, path: string, check: (item: JsonObject, index: number) => Cause[]): Cause[] {
  return objectsAt(parent, path).flatMap((item, i) => under(`${path}[${i}]`, check(item, i)));
}

/** The same, where the items' names must be distinct DNS labels. */
export function eachNamed(parent: Json, path: string, check: (item: JsonObject) => Cause[]): Cause[] {
  const names = objectsAt(parent, path).map((item) => textAt(item, 'name'));
  return each(parent, path, (item, i) => {
    const name = names[i];
    if (!name) return check(item);
    return [
      ...cause.malformed('name', name, dnsLabelErrors),
      ...check(item),
      ...when(names.indexOf(name) < i, cause.duplicate('name', name)),
    ];
  });
}
