import { jsonType } from '../../go/json.ts';
import type { ResourceType } from '../api.ts';
import { ApiError } from '../../values/errors.ts';
import { badRequest, unclassified } from '../refusals.ts';
import { schemaOf } from '../schema/of-type.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { PatchError } from './error.ts';
import { jsonPatch } from './json-patch.ts';
import { mergePatch } from './merge.ts';
import { strategicMerge } from './strategic.ts';

const MOST_OPERATIONS = 10_000;

/**
 * The object after a patch, with no defaults or validation. Throws what the server would answer; where the server hides
 * why a JSON patch failed, the error's `cause` has the library's words, which `kubectl patch --local` shows.
 */
export function applyPatch(
  type: ResourceType,
  object: JsonObject,
  patchType: 'json' | 'merge' | 'strategic',
  body: Json,
): JsonObject {
  try {
    const result = PATCHERS[patchType](object, body, type);
    if (!isObject(result)) throw badRequest('the patched document is not an object');
    return result;
  } catch (cause) {
    if (!(cause instanceof PatchError)) throw cause;
    if (patchType !== 'json')
      throw cause.message.startsWith('invalid patch format') ? badRequest(cause.message) : unclassified(cause.message);
    const rejected = new ApiError('Invalid', 'the server rejected our request due to an error in our request');
    throw Object.assign(rejected, { cause });
  }
}

const PATCHERS = {
  json(object: JsonObject, body: Json): Json {
    if (!Array.isArray(body)) throw undecodable(body, '[]handlers.jsonPatchOp');
    const stray = body.find((operation) => !isObject(operation));
    if (stray !== undefined) throw undecodable(stray, 'handlers.jsonPatchOp');
    if (body.length <= MOST_OPERATIONS) return jsonPatch(object, body.filter(isObject));
    const why = `The allowed maximum operations in a JSON patch is ${MOST_OPERATIONS}, got ${body.length}`;
    throw new ApiError('RequestEntityTooLarge', `Request entity too large: ${why}`);
  },
  merge(object: JsonObject, body: Json): Json {
    if (body === null) throw badRequest('Invalid JSON Patch');
    if (!isObject(body)) throw undecodable(body, 'map[string]interface {}');
    return mergePatch(object, body);
  },
  strategic(object: JsonObject, body: Json, type: ResourceType): Json {
    if (type.custom) throw unsupportedPatchType();
    if (body !== null && !isObject(body)) throw undecodable(body, 'map[string]interface {}', '');
    return strategicMerge(schemaOf(type), object, body ?? {});
  },
};

export function unsupportedPatchType(): ApiError {
  const accepted = 'application/json-patch+json, application/merge-patch+json, application/apply-patch+yaml';
  const message = `the body of the request was in an unknown format - accepted media types include: ${accepted}`;
  return new ApiError('UnsupportedMediaType', message);
}

function undecodable(value: Json, goType: string, prefix = 'error decoding patch: '): ApiError {
  return badRequest(`${prefix}json: cannot unmarshal ${jsonType(value)} into Go value of type ${goType}`);
}
