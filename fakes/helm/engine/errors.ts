import { ApiError } from '../../values/errors.ts';

/** What helm prints after `Error: ` before it exits with 1. */
export class HelmError extends Error {}

export const isFailure = (error: unknown): error is Error => error instanceof HelmError || error instanceof ApiError;

/** Runs a step, and puts a prefix before the message of its failure, as helm does on the way up. */
export function prefixed<T>(prefix: string, step: () => T): T {
  const rethrow = (error: unknown) => {
    throw isFailure(error) ? new HelmError(`${prefix}: ${error.message}`, { cause: error }) : error;
  };
  try {
    const result = step();
    return result instanceof Promise ? (result.catch(rethrow) as T) : result;
  } catch (error) {
    return rethrow(error);
  }
}
