import { at, entries, isObject, put, type Json, type JsonObject } from '../../values/json.ts';
import type { Release } from './release.ts';

/** The user's values over the chart's. Helm 4 also drops the chart's own nulls. */
export function computedValues({ chart, config = {} }: Release, major: 3 | 4): JsonObject {
  const defaults = chart?.values ?? {};
  return coalesce(config, major === 4 ? withoutNulls(defaults) : defaults);
}

/** `values` with what it lacks taken from `defaults`. A null in `values` removes the default. */
export function coalesce(values: JsonObject, defaults: JsonObject): JsonObject {
  const merged = { ...values };
  for (const [key, fallback] of entries(defaults)) {
    const value = at(values, key);
    if (value === null) delete merged[key];
    else if (value === undefined) put(merged, key, fallback);
    else if (isObject(value) && isObject(fallback)) put(merged, key, coalesce(value, fallback));
  }
  return merged;
}

function withoutNulls(values: JsonObject): JsonObject {
  const kept = entries(values).filter(([, value]) => value !== null);
  return Object.fromEntries(
    kept.map(([key, value]): [string, Json] => [key, isObject(value) ? withoutNulls(value) : value]),
  );
}
