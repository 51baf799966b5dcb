import { sortedEntries } from '../../go/order.ts';
import { itemName } from '../ownership/parts.ts';
import type { Cause } from '../refusals.ts';
import { at, equal, type Json } from '../../values/json.ts';
import { fieldSchema, join, type Schema } from './schema.ts';

export type Check = (schema: Schema, value: Json, path: string, old: Json | undefined) => Cause[];

/** Checks each value that the schema describes, beside the value that was in its place. Metadata has checks of its own. */
export function walk(check: Check, schema: Schema | undefined, value: Json, path: string, old?: Json): Cause[] {
  if (!schema || schema.goType === 'ObjectMeta' || (value === null && schema.nullable)) return [];
  const inner = Array.isArray(value)
    ? value.flatMap((item, i) => walk(check, schema.items, item, `${path}[${i}]`, oldItem(schema, value, old, i)))
    : schema.properties || schema.additionalProperties
      ? sortedEntries(value).flatMap(([key, item]) =>
          walk(check, fieldSchema(schema, key), item, join(path, key), at(old, key)),
        )
      : [];
  return [...check(schema, value, path, old), ...inner];
}

/** An item is paired with an old one only in a keyed list, or in a list that did not change. */
function oldItem(schema: Schema, list: Json[], old: Json | undefined, index: number): Json | undefined {
  if (!Array.isArray(old)) return undefined;
  if (schema['x-kubernetes-list-type'] !== 'map')
    return list === old || (equal(list[index], old[index]) && equal(list, old)) ? old[index] : undefined;
  const name = itemName(schema, list[index] ?? null);
  return old.find((item) => itemName(schema, item) === name);
}
