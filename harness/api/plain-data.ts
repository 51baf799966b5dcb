import { inspect } from 'node:util';
import { InputError } from '../../fakes/values/errors.ts';

/**
 * Refuses what a case file could not hold. A key whose value is undefined would check nothing, and a RegExp or one of
 * vitest's matchers would be taken for an empty map.
 */
export function requireData(value: unknown, where: string): void {
  if (value === null || (['string', 'number', 'boolean', 'bigint'].includes(typeof value) && !Number.isNaN(value)))
    return;
  // The prototype of a plain object has none itself, in any of vitest's realms.
  const isPlain =
    typeof value === 'object' && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null;
  if (!isPlain && !Array.isArray(value))
    throw new InputError(
      `${where} is ${inspect(value, { depth: 0 })}, which checks nothing: give a JSON value, or leave it out`,
    );
  for (const [key, each] of Object.entries(value)) requireData(each, `${where}.${key}`);
}
