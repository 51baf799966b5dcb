import { ApiError, NotModelled } from '../../values/errors.ts';
import type { Call } from '../verb.ts';
import type { Found } from '../targets/visit.ts';

const SCHEMA_ERROR =
  /unknown field|Required value|must be of type (?!string)|cannot unmarshal (?!(number|bool) .* of type string)/;

/**
 * Sends a manifest. kubectl checks a List's items against the OpenAPI schema itself and then sends none of them, so when
 * the server finds such a fault in one of several, what has been done to the others cannot be trusted.
 */
export async function sendManifest<T>(call: Call, { listSize = 1 }: Found, send: () => T | Promise<T>): Promise<T> {
  try {
    return await send();
  } catch (error) {
    const isChecked = listSize > 1 && call.write.fieldValidation === 'Strict';
    if (!isChecked || !(error instanceof ApiError) || !SCHEMA_ERROR.test(error.message)) throw error;
    throw new NotModelled(`kubectl's own check of a List, which may refuse all of it for this: ${error.message}`);
  }
}
