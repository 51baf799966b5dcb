import { isDeepStrictEqual } from 'node:util';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { matchesCall } from '../attempt/calls/match/match.ts';
import { isFailing } from '../attempt/calls/stubs.ts';
import type { AttemptSpec, CallPattern, Stub } from '../attempt/spec.ts';
import { attemptsOf, type Case } from '../case/case.ts';
import type { Expectation, ExpectedCall } from '../case/schema/expect.ts';
import type { ScriptStep } from '../case/steps.ts';
import { objectMatcher, parseReference } from '../objects/reference.ts';
import { lossesOf } from '../upgrade/attempt.ts';
import { type Failure, inconclusive } from './failure.ts';
import { neverMatches } from './cannot-fail/never-matches.ts';
import { WORKLOADS } from './undecided/undecided.ts';

/** A failing stub must act. It is optional in this attempt if its call is forbidden, or if another attempt can set it off. */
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

/** An optional fault, an optional failing stub or a stall's `from` may go unused, so a mistake in it would never show. */
export function checkOptionalRules(
  { faults = [], stubs = [], stalled = [] }: AttemptSpec,
  { types }: Attempt,
): Failure[] {
  const rules = [...faults, ...stubs.filter(({ replies }) => isFailing(replies))].filter(({ optional }) => optional);
  const starts = stalled.flatMap((entry) => (typeof entry === 'string' ? [] : entry.from));
  return [...rules.map(({ call }) => call), ...starts].flatMap((call) => {
    // A shared fault may be on a command that only some of the cases stub.
    const why = neverMatches(call, [...stubs, { call, replies: [] }], types);
    return why ? [inconclusive([], `nothing can set off ${stringifyJson(call)}: ${why}`)] : [];
  });
}

/** The errors in a case that show only once all of its attempts have passed. */
export function checkUnusedEntries(testCase: Case, attempts: Attempt[]): Failure[] {
  return [...unusedAcceptances(testCase, attempts), ...idleFailing(testCase, attempts)];
}

/** An entry that matches no loss is misspelt or stale, and could one day hide a real loss. */
function unusedAcceptances({ spec: { acceptLoss = [] } }: Case, attempts: Attempt[]): Failure[] {
  const isLost = (name: string) =>
    attempts.some((attempt) =>
      lossesOf(attempt)
        .map(({ object }) => object)
        .some(objectMatcher([name], attempt.types)),
    );
  return acceptLoss
    .filter(({ object, optional }) => !optional && !isLost(object))
    .map(({ object }) =>
      inconclusive(
        ['acceptLoss'],
        `${object} is accepted as lost, but is not lost: remove or correct it, or add \`optional: true\``,
      ),
    );
}

/** With an entry of `failing` that no controller acts on, a case about a failure would see none. */
function idleFailing({ spec, control }: Case, attempts: Attempt[]): Failure[] {
  const names = new Set(attemptsOf(spec).flatMap(({ failing = [] }) => failing));
  return [...names].flatMap((name) => {
    const [kind = ''] = attempts.flatMap(({ types }) => parseReference(name, types).resource?.kind ?? []);
    const group =
      kind === 'HelmRelease' ? 'flux' : ['Pod', 'Job', ...WORKLOADS].includes(kind) ? 'workloads' : undefined;
    if (group && control.groups.includes(group)) return [];
    const why = group
      ? `the ${group} controllers do not run`
      : 'only a Job, a workload, a pod or a HelmRelease can fail';
    return [inconclusive(['failing'], `\`failing: ${name}\` has no effect, since ${why}`)];
  });
}

/** Whether the case expects no such call. The stub is then there only so that such a call would be logged. */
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
