import { at, entries, isObject, put, type Json, type JsonObject } from '../../values/json.ts';

/** A JSON merge patch (RFC 7386), as the server's library applies it. */
export function mergePatch(target: Json | undefined, patch: Json): Json {
  if (!isObject(target)) return withoutNulls(patch);
  if (!isObject(patch)) return patch;
  const result = { ...target };
  for (const [key, value] of entries(patch)) {
    if (value === null) delete result[key];
    else put(result, key, mergePatch(at(target, key), value));
  }
  return result;
}

/** Unlike the RFC, the library also drops the null fields of objects inside a list. */
export function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const result: JsonObject = {};
  for (const [key, item] of entries(value)) if (item !== null) put(result, key, withoutNulls(item));
  return result;
}
