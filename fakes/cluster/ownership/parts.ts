import { goJson } from '../../go/json.ts';
import { fieldSchema, type Schema } from '../schema/schema.ts';
import { at, entries, equal, isObject, type Json } from '../../values/json.ts';

/** The steps to a field as `managedFields` spells them (`f:spec`, `k:{"name":"db"}`, `v:"a"`), each quoted, after a comma. */
export type OwnedPath = string;

export interface Part {
  value: Json;
  schema: Schema | undefined;
  /** A struct's field, as opposed to an entry of a map or a list. Owning what is in it does not make one its owner. */
  named: boolean;
}

export function step(path: OwnedPath, name: string): OwnedPath {
  return `${path},${JSON.stringify(name)}`;
}

export function stepsOf(path: OwnedPath): string[] {
  return JSON.parse(`[${path.slice(1)}]`) as string[];
}

/** The pieces of a value that can have different owners; undefined when it is owned as a whole. */
export function partsOf(schema: Schema | undefined, value: Json | undefined): Map<string, Part> | undefined {
  if (isObject(value) && schema?.['x-kubernetes-map-type'] !== 'atomic') {
    const [parts, named] = [new Map<string, Part>(), schema?.properties ?? {}];
    for (const key of Object.keys(value))
      if (value[key] !== undefined)
        parts.set(`f:${key}`, {
          value: value[key],
          schema: fieldSchema(schema, key),
          named: Object.hasOwn(named, key),
        });
    return parts;
  }
  if (!Array.isArray(value) || !schema || (schema['x-kubernetes-list-type'] ?? 'atomic') === 'atomic') return undefined;
  return new Map(value.map((item) => [itemName(schema, item), { value: item, schema: schema.items, named: false }]));
}

export function itemName(list: Schema, item: Json): string {
  const keys = list['x-kubernetes-list-map-keys'];
  if (!keys) return `v:${goJson(item)}`;
  return `k:${goJson(Object.fromEntries(keys.map((key) => [key, at(item, key) ?? fieldSchema(list.items, key)?.default])))}`;
}

/** What applying a configuration makes one the owner of. */
export function fieldsOf(schema: Schema | undefined, value: Json, path = '', found: OwnedPath[] = []): OwnedPath[] {
  const parts = partsOf(schema, value);
  if (!parts) found.push(path);
  for (const [name, part] of parts ?? []) {
    const inner = step(path, name);
    if (!part.named || (isObject(part.value) && entries(part.value).length === 0)) found.push(inner);
    fieldsOf(part.schema, part.value, inner, found);
  }
  return found;
}

export interface Difference {
  /** Added or modified. */
  set: Set<OwnedPath>;
  removed: Set<OwnedPath>;
}

export function difference(schema: Schema, before: Json, after: Json): Difference {
  const found: Difference = { set: new Set(), removed: new Set() };
  const visit = (schema: Schema | undefined, a: Json | undefined, b: Json | undefined, path: OwnedPath) => {
    if (a === b) return;
    const [was, is] = [partsOf(schema, a), partsOf(schema, b)];
    const opened = (was && is) || (was?.size && b === null) || (is?.size && a === null);
    if (b === undefined) found.removed.add(path);
    else if (!opened && !equal(a, b)) found.set.add(path);
    for (const [name, part] of is ?? []) visit(part.schema, was?.get(name)?.value, part.value, step(path, name));
    for (const [name, part] of was ?? [])
      if (!is?.has(name)) visit(part.schema, part.value, undefined, step(path, name));
  };
  visit(schema, before, after, '');
  return found;
}
