import type { ResourceType } from '../api.ts';
import { isObject, type Json, type JsonObject } from '../value.ts';
import { jsonPatch } from './json-patch.ts';
import { mergePatch } from './merge.ts';

export function applyPatch(
  type: ResourceType,
  object: JsonObject,
  patchType: 'json' | 'merge' | 'strategic',
  body: Json,
): JsonObject {
  const result =
    patchType === 'json' && Array.isArray(body) ? jsonPatch(object, body.filter(isObject)) : mergePatch(object, body);
  return isObject(result) && type ? result : {};
}
