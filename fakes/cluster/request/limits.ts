import { ApiError, NotModelled } from '../../values/errors.ts';
import { unclassified } from '../refusals.ts';
import { withValue } from '../../values/paths.ts';
import type { Json, JsonObject, KubeObject } from '../../values/json.ts';

const REQUEST_BYTES = 3 * 1024 * 1024;
const ETCD_BYTES = 1.5 * 1024 * 1024;
const MOST_LEVELS = 500;
/** Each write is measured three times, and a CRD's schema is the same value in all of them. */
const SIZES = new WeakMap<object, number>();
const LARGE = 8192;

/** Refuses a body that the server would not read. It stops counting at the limit, however large the value. */
export function checkRequestSize(body: Json): void {
  if (sizeOf(body, REQUEST_BYTES) > REQUEST_BYTES) {
    throw new ApiError('RequestEntityTooLarge', `Request entity too large: limit is ${REQUEST_BYTES}`);
  }
}

/** Refuses an object that etcd would not store. The server drops `managedFields` sooner than fail. */
export function checkStoredSize(object: KubeObject): void {
  if (sizeOf(withValue(object, 'metadata.managedFields', undefined), ETCD_BYTES) > ETCD_BYTES) {
    throw unclassified('etcdserver: request is too large');
  }
}

/** Close to the length of the value's JSON. */
function sizeOf(value: Json | undefined, budget: number, level = 0): number {
  if (typeof value === 'string') return Buffer.byteLength(value) + 2;
  if (typeof value !== 'object' || value === null) return String(value).length;
  if (level > MOST_LEVELS) throw new NotModelled(`an object nested more than ${MOST_LEVELS} levels deep`);
  const known = SIZES.get(value);
  if (known !== undefined) return known;
  let size = 1;
  for (const key of Object.keys(value)) {
    size += (Array.isArray(value) ? 1 : key.length + 4) + sizeOf((value as JsonObject)[key], budget - size, level + 1);
    if (size > budget) return size;
  }
  if (size > LARGE) SIZES.set(value, size);
  return size;
}
