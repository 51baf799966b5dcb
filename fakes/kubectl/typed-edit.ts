import type { ResourceType } from '../cluster/api.ts';
import { NotModelled } from '../cluster/errors.ts';
import { at, type Json, type JsonObject } from '../cluster/value.ts';

/** `rollout` and `set` decode into the Go types that are compiled into kubectl, which custom resources are not. */
export function checkTyped({ custom, kind }: ResourceType): void {
  if (custom) throw new NotModelled(`the error for a ${kind}, which this command cannot decode`);
}

/** `{a: {b: value}}` for the path `a`, `b`. */
export function nested(path: string[], value: Json): JsonObject {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value) as JsonObject;
}

export function objectsAt(object: JsonObject, ...path: string[]): JsonObject[] {
  const list = at(object, ...path);
  return Array.isArray(list) ? (list as JsonObject[]) : [];
}
