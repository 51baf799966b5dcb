/** A patch that does not fit its object, in the words of the Go library that applies it. */
export class PatchError extends Error {}

export function fail(message: string): never {
  throw new PatchError(message);
}
