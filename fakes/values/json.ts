/** A value as the API server holds it. An integer is a bigint only when a number cannot hold it exactly. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

export type Metadata = JsonObject & {
  name: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
};

/** Never changed in place: clusters share the objects that they have in common, so `a === b` means untouched. */
export type KubeObject = JsonObject & { apiVersion: string; kind: string; metadata: Metadata };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value at a path of keys. Keys such as `constructor` and `__proto__` are ordinary data. */
export function at(value: Json | undefined, ...keys: string[]): Json | undefined {
  for (const key of keys) value = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

/** `object[key] = value` for a key that comes from data, where `__proto__` must not set the prototype. */
export function put(object: JsonObject, key: string, value: Json): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** An object's entries, without those that are undefined. */
export function entries(object: JsonObject): [string, Json][] {
  const found: [string, Json][] = [];
  for (const key of Object.keys(object)) if (object[key] !== undefined) found.push([key, object[key]]);
  return found;
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  for (const key of Object.keys(a)) if (!equal(a[key], Object.hasOwn(b, key) ? b[key] : undefined)) return false;
  return Object.keys(b).every((key) => b[key] === undefined || Object.hasOwn(a, key));
}

/** Go's `omitempty`. */
export function unlessEmpty<T extends object | string>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}
