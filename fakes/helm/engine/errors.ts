import { ApiError } from '../../values/errors.ts';

/** What helm prints after `Error: ` before it exits with 1. */
export class HelmError extends Error {}

/** The chart does not render with these values. */
export class RenderError extends HelmError {}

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

/** Runs a step that helm goes on from, whatever becomes of it. Gives its failure, if it has one. */
export function failureOf(step: () => unknown): Error | undefined {
  try {
    return void step();
  } catch (error) {
    if (isFailure(error)) return error;
    throw error;
  }
}

/** The result of a read whose failure helm takes to mean that there is nothing. */
export function unlessFailed<T>(read: () => T): T | undefined {
  let result: T | undefined;
  failureOf(() => (result = read()));
  return result;
}
