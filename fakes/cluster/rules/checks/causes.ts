import { equal, type Json, type JsonObject, type KubeObject } from '../../../values/json.ts';
import { numberAt, objectsAt, textAt, valueAt } from '../../../values/paths.ts';
import { dnsLabelErrors } from '../../names.ts';
import { type Cause, cause } from '../../refusals.ts';

/** What checks find, in lists of any depth. A check is written `isBroken && cause`, so one that passes leaves a falsy value. */
export type Causes = Cause | Causes[] | false | '' | 0 | 0n | null | undefined;

export function listCauses(causes: Causes, found: Cause[] = []): Cause[] {
  if (Array.isArray(causes)) for (const each of causes) listCauses(each, found);
  else if (causes) found.push(causes);
  return found;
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

/** A number that is not between two bounds, which are allowed themselves. One that is absent passes. */
export function outside(parent: Json, path: string, [least, most]: [number, number], detail: string): Causes {
  const value = numberAt(parent, path);
  return value !== undefined && (value < least || value > most) && cause.invalid(path, value, detail);
}

export function notNegative(object: Json, ...paths: string[]): Causes {
  return paths.map((path) => outside(object, path, [0, Infinity], 'must be greater than or equal to 0'));
}

/** Causes found in a part of an object, with their fields named from its root. */
export function under(path: string, causes: Causes): Causes {
  return listCauses(causes).map(({ field, message }) => ({ field: field === '' ? path : `${path}.${field}`, message }));
}

/** The causes in each item of a list. */
export function each(parent: Json, path: string, check: (item: JsonObject, index: number) => Causes): Causes {
  return objectsAt(parent, path).map((item, i) => under(`${path}[${i}]`, check(item, i)));
}

/** The same, where the items' names must be distinct DNS labels. */
export function eachNamed(parent: Json, path: string, check: (item: JsonObject) => Causes): Causes {
  const names = objectsAt(parent, path).map((item) => textAt(item, 'name'));
  return each(parent, path, (item, i) => {
    const name = names[i];
    if (!name) return check(item);
    return [
      cause.malformed('name', name, dnsLabelErrors),
      check(item),
      names.indexOf(name) < i && cause.duplicate('name', name),
    ];
  });
}
