import { isDeepStrictEqual } from 'node:util';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { matchesCall } from '../attempt/calls/match.ts';
import { isFailing } from '../attempt/calls/stubs.ts';
import type { AttemptSpec, CallPattern, Stub } from '../attempt/spec.ts';
import type { Expectation, ExpectedCall } from '../case/schema/expect.ts';
import type { ScriptStep } from '../case/steps.ts';
import type { Failure } from './failure.ts';
import { neverMatches } from './cannot-fail/never-matches.ts';

/** A step's spec, in which the failing stubs that need not act in this attempt are optional. */
export function withSpareStubs({ spec, expect }: ScriptStep, earlier: Attempt[], later: ScriptStep[]): AttemptSpec {
  const hasFailed = (stub: Stub) =>
    earlier.some(({ calls, types }) =>
      calls.some((call) => call.stubbed && call.exit && matchesCall(stub.call, call, types)),
    );
  const comesAgain = (stub: Stub) =>
    later.some((step) => step.spec.stubs?.some((other) => isDeepStrictEqual(other, stub)));
  const isSpare = (stub: Stub) => isForbidden(stub.call, expect) || hasFailed(stub) || comesAgain(stub);
  return { ...spec, stubs: spec.stubs?.map((stub) => (isSpare(stub) ? { ...stub, optional: true } : stub)) };
}

/** An optional fault or failing stub may go unused, so a mistake in its pattern would never show. */
export function checkOptionalRules({ faults = [], stubs = [] }: AttemptSpec, { types }: Attempt): Failure[] {
  const rules = [...faults, ...stubs.filter(({ replies }) => isFailing(replies))].filter(({ optional }) => optional);
  return rules.flatMap(({ call }) => {
    // A shared fault may be on a command that only some of the cases stub.
    const why = neverMatches(call, [...stubs, { call, replies: [] }], types);
    return why
      ? [{ path: [], message: `nothing can set off ${stringifyJson(call)}: ${why}`, isInconclusive: true }]
      : [];
  });
}

/** Whether the case expects no such call. Then the stub is only there so that one would be logged. */
function isForbidden({ command, verb }: CallPattern, { calls = {} }: Expectation = {}): boolean {
  const mayBeNone = ({ times = 1 }: ExpectedCall) => !(typeof times === 'number' ? times : times.min);
  const forbidden = [...(calls.excludes ?? []), ...(calls.includes ?? []).filter(mayBeNone)];
  const hasVerb = (pattern: CallPattern) => [pattern.verb].flat().some((name) => [verb].flat().includes(name));
  const isOther = command !== undefined && command !== 'kubectl' && command !== 'helm';
  return (
    calls.exactly !== undefined ||
    forbidden.some((pattern) => (isOther ? pattern.command === command : hasVerb(pattern)))
  );
}
