import { ApiError } from '../values/errors.ts';
import type { JsonObject } from '../values/json.ts';

/** The body that the server sends with a refusal. */
export function toStatus({ message, reason, details, code }: ApiError): JsonObject {
  const known = { reason: reason || undefined, details: Object.keys(details).length > 0 ? details : undefined };
  return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, ...known, code };
}

/** The refusal that an answer with this HTTP code and body stands for. */
export function fromStatus(code: number, body: JsonObject): ApiError {
  const { reason = '', message = '', details } = body as Partial<ApiError>;
  return new ApiError(reason, message, details, code);
}
