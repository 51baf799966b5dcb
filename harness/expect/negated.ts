import { mapValues } from '../../fakes/values/groups.ts';
import type { Expectation, ExpectedCall, ListCheck } from '../case/schema/expect.ts';
import { checkExpectation } from './expect.ts';
import type { Evidence, Failure } from './failure.ts';

/**
 * What does not hold in an expectation that must fail. A misspelt name would make it fail whatever the script does, so
 * all that it asks for is also tried as a negative check, which finds that.
 */
export function checkNegated(expectation: Expectation, evidence: Evidence): Failure[] {
  const failures = checkExpectation(expectation, { ...evidence, isNegated: true });
  const idle = failures.length === 0 ? [] : forbidding(expectation).flatMap((each) => checkExpectation(each, evidence));
  return [...idle.filter(({ isInconclusive }) => isInconclusive), ...failures];
}

function forbidding(expectation: Expectation): Expectation[] {
  const { exit, calls, objects, count, changed, warnings, attention, anyOf = [] } = expectation;
  const excluding = <T>({ includes = [], exactly = [] }: ListCheck<T>) => ({ excludes: [...includes, ...exactly] });
  const patterns = calls && [...excluding(calls).excludes, ...(calls.inOrder ?? [])].flatMap(patternsOf);
  const withoutFields = (check: string | object) =>
    typeof check === 'string' ? 'absent' : mapValues(check as Record<string, unknown>, () => ({ absent: true }));
  return [
    {
      exit: exit === 0 ? 'nonzero' : undefined,
      calls: patterns && { excludes: patterns },
      objects: objects && mapValues(objects, () => 'absent' as const),
      count: count && mapValues(count, () => 0),
      changed: changed && excluding(changed),
      warnings: warnings && excluding(warnings),
      attention: attention && excluding(attention),
      files: expectation.files && mapValues(expectation.files, () => 'absent' as const),
    },
    { objects: objects && mapValues(objects, withoutFields) },
    ...anyOf.flatMap(forbidding),
  ];
}

function patternsOf({ times, exit, before, after, ...pattern }: ExpectedCall): ExpectedCall[] {
  return [pattern, before, after].filter((each) => each !== undefined);
}
