import type { ResourceType } from '../api.ts';
import { schemaOf } from '../schema/of-type.ts';
import { fieldSchema, type Schema } from '../schema/schema.ts';
import { at, entries, equal, isObject, put, type Json, type JsonObject } from '../../values/json.ts';
import { withoutNulls } from './merge.ts';
import { DELETE, identifier, ORDER } from './strategic.ts';

/** One place in the configuration last applied, in the one to apply, and in the live object. */
interface Sides<T> {
  original: T;
  modified: T;
  current: T;
}

/**
 * The patch of a client-side apply: it sets what `modified` has and `current` lacks, and deletes what `original` had
 * and `modified` lacks. It is empty when there is nothing to do.
 */
export function threeWayPatch(
  type: ResourceType,
  original: JsonObject | undefined,
  modified: JsonObject,
  current: JsonObject,
): { patchType: 'merge' | 'strategic'; body: JsonObject } {
  const sides = { original: original ?? {}, modified, current };
  if (type.custom) return { patchType: 'merge', body: mergeDiff(sides) };
  return { patchType: 'strategic', body: strategicDiff(schemaOf(type), sides) };
}

/** A null in `modified` deletes only when the last apply did not have that null too. */
function mergeDiff({ original, modified, current }: Sides<JsonObject>): JsonObject {
  const patch = deletions(original, modified);
  for (const [key, value] of entries(modified)) {
    const [was, is] = [at(original, key), at(current, key)];
    if (isObject(value)) {
      const inner = mergeDiff({ original: asObject(was), modified: value, current: asObject(is) });
      if (!isEmpty(inner) || (isEmpty(value) && !isObject(is))) put(patch, key, inner);
    } else if (value === null ? was !== null : !equal(value, is)) {
      put(patch, key, withoutNulls(value));
    }
  }
  return patch;
}

function strategicDiff(schema: Schema | undefined, sides: Sides<JsonObject>, union = false): JsonObject {
  const { original, modified, current } = sides;
  const patch = deletions(original, modified);
  for (const [key, value] of entries(modified)) {
    const [field, was, is] = [fieldSchema(schema, key), at(original, key), at(current, key)];
    if (isObject(value) && isObject(is) && !field?.replaced) {
      const inner = strategicDiff(field, { original: asObject(was), modified: value, current: is }, field?.retainKeys);
      if (!isEmpty(inner)) put(patch, key, inner);
    } else if (Array.isArray(value) && Array.isArray(is) && field?.mergeKey !== undefined) {
      Object.assign(
        patch,
        listDiff(key, field, { original: Array.isArray(was) ? was : [], modified: value, current: is }),
      );
    } else if (!equal(value, is) || field?.replaced) {
      put(patch, key, value);
    }
  }
  const kept = entries(modified).flatMap(([key, value]) => (value === null ? [] : key));
  const hasOthers = entries(current).some(([key, value]) => value !== null && at(modified, key) === undefined);
  if (union && kept.length > 0 && (!isEmpty(patch) || hasOthers)) patch.$retainKeys = kept.sort();
  return patch;
}

function listDiff(key: string, schema: Schema, { original, modified, current }: Sides<Json[]>): JsonObject {
  const { mergeKey } = schema;
  const id = identifier(schema);
  const reference = (item: Json): Json => (mergeKey ? { [mergeKey]: id(item) } : item);
  // Items may share a key, as the TCP and UDP ports 53 do: the nth is then paired with the nth.
  const counterpart = (item: Json, own: Json[], other: Json[]) => {
    const alike = (list: Json[]) => list.filter((candidate) => id(candidate) === id(item));
    return alike(other)[alike(own).indexOf(item)];
  };
  const changed = modified.flatMap((item) => {
    const is = counterpart(item, modified, current);
    if (is === undefined) return [item];
    const sides = {
      original: asObject(counterpart(item, modified, original)),
      modified: asObject(item),
      current: asObject(is),
    };
    const inner = strategicDiff(schema.items, sides, schema.retainKeys);
    return isEmpty(inner) ? [] : [{ ...inner, ...asObject(reference(item)) }];
  });
  const gone = original.filter((item) => counterpart(item, original, modified) === undefined);
  const items = mergeKey ? [...changed, ...gone.map((item) => ({ $patch: 'delete', [mergeKey]: id(item) }))] : changed;
  // Go has sorted a live list of strings in place by the time that it compares the orders.
  const order = mergeKey ? current.map(id) : current.toSorted();
  const reordered = changed.length + gone.length > 0 || !equal(order, modified.map(id));
  return {
    ...(reordered && modified.length > 0 && { [ORDER + key]: modified.map(reference) }),
    ...(!mergeKey && gone.length > 0 && { [DELETE + key]: gone }),
    ...(items.length > 0 && { [key]: items }),
  };
}

function deletions(original: JsonObject, modified: JsonObject): JsonObject {
  return Object.fromEntries(
    entries(original).flatMap(([key]) => (at(modified, key) === undefined ? [[key, null]] : [])),
  );
}

function asObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

function isEmpty(object: JsonObject): boolean {
  return entries(object).length === 0;
}
