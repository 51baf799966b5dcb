import type { Call } from './call.ts';

const UNSERVED = /the server doesn't have a resource type "([^"]+)"/;

/** A script may take "no such type" for "no objects", and then passes without having done its work. */
export function unservedReads(calls: Call[]): string[] {
  return calls
    .filter(({ effect, fault, stubbed }) => effect === 'read' && fault === undefined && !stubbed)
    .flatMap(unservedTypes)
    .map((type) => `it reads ${type}, which is not served: add an object of that type, or its CRD, to the state`);
}

/** The types that a call named and the server does not have, as the call spelled them. */
function unservedTypes({ stderr, targets }: Call): string[] {
  const [, name] = UNSERVED.exec(stderr) ?? [];
  return targets.map(({ type }) => type).filter((type) => type.split('.')[0] === name);
}
