import { at, entries, equal, isObject, type Json } from '../../../fakes/values/json.ts';
import { type Call, isClusterCommand, isWrite } from './call.ts';
import { matchesGlob, namesTarget, parseReference, type TypeNames } from '../../objects/reference.ts';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import type { Problem } from '../problem.ts';
import type { CallPattern, Fault, Reaction, Occurrence } from '../spec.ts';

/** The one matcher of calls, for expectations, faults, stubs, reactions and accepted findings. */
export function matchesCall(pattern: CallPattern, call: Call, types: TypeNames): boolean {
  const { command, verb, effect, object, selector, args, payload, dryRun = false } = pattern;
  return (
    (command === undefined ? isClusterCommand(call.command) : command === call.command) &&
    dryRun === call.dryRun &&
    (verb === undefined || [verb].flat().some((name) => `${call.verb} `.startsWith(`${name} `))) &&
    (effect === undefined || effect === call.effect) &&
    (selector === undefined || sameSelector(selector, call.selector)) &&
    (args === undefined || hasWords(call.args, args)) &&
    (payload === undefined || containsPayload(call.payload, payload)) &&
    (object === undefined || concerns(call, object, types))
  );
}

/** Counts the calls that match a pattern, and says on which of them its rule (a fault or a reaction) fires. */
export class Trigger<Rule extends Occurrence> {
  seen = 0;
  fired = 0;
  readonly pattern: CallPattern;
  readonly rule: Rule;

  constructor(pattern: CallPattern, rule: Rule) {
    this.pattern = pattern;
    this.rule = rule;
  }

  /** With both `nth` and `always`, it is due from the nth on. */
  isDue(call: Call, types: TypeNames): boolean {
    if (!matchesCall(this.pattern, call, types)) return false;
    const { nth = 1, always } = this.rule;
    return ++this.seen === nth || (always === true && this.seen > nth);
  }
}

/** Whether a value contains `part`: every key of a map, and a matching item for every item of a list. */
export function contains(value: Json | undefined, part: Json): boolean {
  if (Array.isArray(part) && part.length > 0) {
    return Array.isArray(value) && part.every((wanted) => value.some((item) => contains(item, wanted)));
  }
  if (!isObject(part) || entries(part).length === 0) return equal(value, part);
  return entries(part).every(([key, wanted]) => contains(at(value, key), wanted));
}

function containsPayload(payload: Json | undefined, part: Json): boolean {
  if (typeof payload === 'string' && typeof part === 'string') return payload.includes(part);
  return contains(payload, part) || (isObject(part) && contains(payload, [part]));
}

/** A call concerns the objects that it names, and those that it writes to by way of a selector or a release. */
function concerns(call: Call, object: string, types: TypeNames): boolean {
  const reference = parseReference(object, types);
  return [...call.targets, ...call.accesses.filter(isWrite)].some((target) => namesTarget(reference, target));
}

function hasWords(args: string[], wanted: string | string[]): boolean {
  const words = typeof wanted === 'string' ? wanted.trim().split(/\s+/) : wanted;
  // Words given as one text also match inside an argument such as `sh -c 'a b'`.
  const given = typeof wanted === 'string' ? args.flatMap((arg) => arg.split(/\s+/)) : args;
  let found = 0;
  for (const arg of given) if (found < words.length && matchesGlob(words[found] ?? '', arg)) found += 1;
  return found === words.length;
}

function sameSelector(a: string, b = ''): boolean {
  const terms = (selector: string) =>
    selector
      .replaceAll('==', '=')
      .replace(/\s/g, '')
      .split(/,(?![^(]*\))/)
      .sort();
  return equal(terms(a), terms(b));
}

/** A problem for each rule that never fired, since the case then did not test what it says. */
export function neverFired(what: string, triggers: Trigger<Fault | Reaction>[]): Problem[] {
  return triggers
    .filter(({ rule, fired }) => !rule.optional && fired === 0)
    .map(({ pattern, seen }) => ({
      kind: 'unfired',
      message: `the ${what} on ${stringifyJson(pattern)} never fired: ${seen} of the calls matched it`,
    }));
}
