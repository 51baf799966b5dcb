import { run } from '../harness/index.ts';

/** Runs an inline script as a case, in this process. Gives `passed`, or why it did not. */
export function outcome(inline, keys = {}): Promise<string> {
  return run({ script: { inline }, expect: { exit: 0 }, ...keys }).then(
    () => 'passed',
    (error) => error.message,
  );
}

export function object(apiVersion, kind, place, rest = {}, metadata = {}) {
  const [name, namespace] = place.split('/').reverse();
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }), ...metadata }, ...rest };
}
