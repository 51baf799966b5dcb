import { stringifyJson } from '../../fakes/encoding/json.ts';
import { type Call, isClusterCommand } from '../attempt/calls/call.ts';
import type { Path } from '../../fakes/values/paths.ts';
import { matchesCall } from '../attempt/calls/match.ts';
import type { CallPattern } from '../attempt/spec.ts';
import type { Expectation, ExpectedCall } from '../case/schema-expect.ts';
import { neverExisted } from './existence.ts';
import { cannotFail, type Evidence, type Failure, mismatch } from './failure.ts';
import { isVerb } from './verbs.ts';

const NEAREST = 5;

export function checkCalls(
  { includes = [], excludes = [], exactly, inOrder }: NonNullable<Expectation['calls']>,
  evidence: Evidence,
): Failure[] {
  return [
    ...includes.flatMap((expected, i) => checkCall(expected, [i], evidence)),
    ...excludes.flatMap((pattern, i) => checkCall({ ...pattern, times: 0 }, ['excludes', i], evidence)),
    ...(inOrder ? checkOrder(inOrder, evidence) : []),
    ...(exactly ? checkExactly(exactly, evidence) : []),
  ];
}

export function matchesExit(expected: number | 'nonzero', exit: number | undefined): boolean {
  return expected === 'nonzero' ? exit !== 0 : exit === expected;
}

function checkCall(expected: ExpectedCall, path: Path, evidence: Evidence): Failure[] {
  const { times = { min: 1 }, exit, before, after, ...pattern } = expected;
  const { min = 0, max = Infinity } = typeof times === 'number' ? { min: times, max: times } : times;
  const found = matching(pattern, evidence).filter((call) => exit === undefined || matchesExit(exit, call.exit));
  const why = min === 0 && found.length === 0 ? neverMatches(pattern, evidence) : undefined;
  if (why) return [cannotFail(path, why)];
  if (found.length < min || found.length > max) {
    const count = min === max ? min : max === Infinity ? `at least ${min}` : `${min} to ${max}`;
    const calls = found.length > max ? found.slice(0, NEAREST) : nearest(pattern, evidence);
    return [mismatch(path, `calls like ${stringifyJson({ ...pattern, exit })}`, `${count}`, `${found.length}`, calls)];
  }
  const position = (call: Call) => evidence.attempt.calls.indexOf(call);
  return Object.entries({ before, after }).flatMap(([side, other]) => {
    if (other === undefined) return [];
    const others = matching(other, evidence);
    const boundary = side === 'before' ? others[0] : others.at(-1);
    const message = `calls like ${stringifyJson(pattern)} must come ${side} ${stringifyJson(other)}`;
    if (boundary === undefined) return [mismatch(path, message, 'such a call', 'none', nearest(other, evidence))];
    const misplaced = found.find((call) =>
      side === 'before' ? position(call) >= position(boundary) : position(call) <= position(boundary),
    );
    return misplaced ? [mismatch(path, message, side, `not ${side}`, [misplaced, boundary])] : [];
  });
}

function checkOrder(patterns: CallPattern[], evidence: Evidence): Failure[] {
  const { calls, types } = evidence.attempt;
  let last = -1;
  for (const [i, pattern] of patterns.entries()) {
    const from = last;
    last = calls.findIndex((call, position) => position > from && matchesCall(pattern, call, types));
    if (last >= 0) continue;
    const expected = `${stringifyJson(pattern)}${i > 0 ? ` after call ${from + 1}` : ''}`;
    const similar = nearest(pattern, evidence);
    return [mismatch(['inOrder', i], 'the calls are not in this order', expected, 'no such call', similar)];
  }
  return [];
}

/** Checks the whole log in order, ignoring `sleep`, `date`, and kubectl or helm calls that never reach the server. */
function checkExactly(patterns: CallPattern[], { attempt }: Evidence): Failure[] {
  const calls = attempt.calls.filter((call) => call.stubbed || call.effect !== 'none');
  const wrong = calls.findIndex((call, i) => !(patterns[i] && matchesCall(patterns[i], call, attempt.types)));
  if (wrong < 0 && calls.length === patterns.length) return [];
  const i = wrong < 0 ? calls.length : wrong;
  const expected = patterns[i] ? stringifyJson(patterns[i]) : 'no more calls';
  const actual = wrong < 0 ? 'no more calls' : 'another call';
  return [mismatch(['exactly', i], `the log differs after ${i} calls`, expected, actual, calls.slice(i, i + NEAREST))];
}

function matching(pattern: CallPattern, { attempt }: Evidence): Call[] {
  return attempt.calls.filter((call) => matchesCall(pattern, call, attempt.types));
}

/** The calls that agree with most of a pattern's keys. */
function nearest(pattern: CallPattern, { attempt }: Evidence): Call[] {
  const { command } = pattern;
  const agreement = (call: Call) =>
    Object.entries(pattern).filter(([key, value]) =>
      matchesCall({ command, dryRun: call.dryRun, [key]: value as unknown }, call, attempt.types),
    ).length;
  const ranked = attempt.calls.map((call) => ({ call, score: agreement(call) })).sort((a, b) => b.score - a.score);
  return ranked.slice(0, NEAREST).map(({ call }) => call);
}

/** Why no call could ever have matched a pattern, if that is so. */
function neverMatches(
  { command, verb = [], object, effect, selector }: CallPattern,
  evidence: Evidence,
): string | undefined {
  if (command !== undefined && !isClusterCommand(command)) {
    if (![...evidence.stubbed, 'sleep', 'date'].includes(command))
      return `${command} has no stub, so its calls are not logged`;
    return (object ?? effect ?? selector)
      ? `calls of ${command} have no object, effect or selector: match them by args`
      : undefined;
  }
  const unknown = [verb].flat().find((name) => !isVerb(name, command));
  if (unknown !== undefined) return `"${unknown}" is not the main name of a verb of ${command ?? 'kubectl or helm'}`;
  return object === undefined ? undefined : neverExisted(object, evidence);
}
