/** A refusal by the API server: the Status that it would send. */
export class ApiError extends Error {
  /** `NotFound`, `AlreadyExists`, `Conflict`, `Invalid`, `BadRequest`, `Forbidden`, ... */
  readonly reason: string;
  readonly details: StatusDetails;

  constructor(reason: string, message: string, details: StatusDetails = {}) {
    super(message);
    this.reason = reason;
    this.details = details;
  }
}

interface StatusDetails {
  kind?: string;
  name?: string;
  causes?: { field: string; message: string }[];
}

/** The real tool would do something here that the fake does not know. The message names it, as in `the flag --prune`. */
export class NotModelled extends Error {}

/** Bad usage or bad input from the user of seatrial. The message is shown as it is, so it names the place and cause. */
export class InputError extends Error {}

export function hasReason(error: unknown, ...reasons: string[]): error is ApiError {
  return error instanceof ApiError && reasons.includes(error.reason);
}

/** Runs a request, with undefined for the server's refusal for one reason. */
export function unless<T>(reason: string, request: () => T): T | undefined {
  try {
    return request();
  } catch (error) {
    if (hasReason(error, reason)) return undefined;
    throw error;
  }
}
