import { isDeepStrictEqual } from 'node:util';
import type { Expectation } from '../../case/schema/expect.ts';

/** Why one of some outcomes must hold whenever the rest of the expectation does, if that is so. */
export function whyAlwaysMet(outcomes: Expectation[], rest: Expectation = {}): string | undefined {
  const isImplied = ([key, value]: [string, unknown]) =>
    isDeepStrictEqual(value, rest[key as keyof Expectation]) ||
    (key === 'exit' && value === 'nonzero' && typeof rest.exit === 'number' && rest.exit !== 0);
  const implied = outcomes.findIndex((outcome) => Object.entries(outcome).every(isImplied));
  if (implied >= 0)
    return `outcome ${implied + 1} only repeats what is expected anyway (\`exit\` is 0 unless you write \`exit: any\`)`;
  const hasOpposite = (outcome: Expectation) => outcomes.some((other) => isDeepStrictEqual(other, oppositeOf(outcome)));
  return outcomes.some(hasOpposite) ? 'one of its outcomes is the opposite of another' : undefined;
}

/** For an outcome that says only that one thing is there, the outcome that says it is not. */
function oppositeOf(outcome: unknown): unknown {
  const [[key, value] = [], ...others] = Object.entries(outcome as Record<string, unknown>);
  if (key === undefined || others.length > 0) return undefined;
  if (key === 'includes') return Array.isArray(value) && value.length === 1 ? { excludes: value } : undefined;
  if (value === 'present') return { [key]: 'absent' };
  // An object may also be terminating.
  return typeof value === 'object' && value !== null && key !== 'objects' ? { [key]: oppositeOf(value) } : undefined;
}
