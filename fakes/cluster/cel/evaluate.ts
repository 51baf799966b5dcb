import { parseDuration } from '../../go/duration.ts';
import { goRegExp } from '../../go/regexp.ts';
import { at, entries, equal, isObject, type Json } from '../../values/json.ts';
import { unsupported, type Expression } from './parse.ts';

/** CEL's error value, which `&&` and `||` can absorb. */
export class Failure extends Error {}

type Scope = ReadonlyMap<string, Json>;

const FUNCTIONS = new Map<string, (...args: Json[]) => Json>([
  ['[]', (...items) => items],
  ['.', (target, key) => select(target, key) ?? fail(`no such key: ${typeof key === 'string' ? key : unsupported()}`)],
  ['!', (value) => !truth(value)],
  ['==', (a, b) => equal(a, b)],
  ['!=', (a, b) => !equal(a, b)],
  ['<', (a, b) => number(a) < number(b)],
  ['<=', (a, b) => number(a) <= number(b)],
  ['>', (a, b) => number(a) > number(b)],
  ['>=', (a, b) => number(a) >= number(b)],
  ['+', (a, b) => (typeof a === 'string' ? a + text(b) : number(a) + number(b))],
  ['-', (a, b) => number(a) - number(b)],
  ['*', (a, b) => number(a) * number(b)],
  ['%', (a, b) => (number(b) === 0 ? fail('modulus by zero') : number(a) % number(b))],
  ['duration', (value) => milliseconds(parseDuration(text(value)))],
  ['int', (value) => (/^-?\d{1,15}$/.test(text(value)) ? Number(value) : unsupported())],
  ['lowerAscii', (value) => text(value).replace(/[A-Z]/g, (letter) => letter.toLowerCase())],
  ['split', (value, separator, limit) => (limit === undefined ? text(value).split(text(separator)) : unsupported())],
  ['in', (item, collection) => members(collection).some((other) => equal(item, other))],
  ['size', (value) => (typeof value === 'string' ? [...value] : members(value)).length],
  ['startsWith', (a, b) => text(a).startsWith(text(b))],
  ['endsWith', (a, b) => text(a).endsWith(text(b))],
  ['contains', (a, b) => text(a).includes(text(b))],
  ['matches', (a, b) => (goRegExp(text(b)) ?? unsupported()).test(text(a))],
]);

// These decide for themselves which of their arguments to evaluate.
const MACROS = new Map<string, (args: Expression[], scope: Scope) => Json>([
  [
    '&&',
    (args, scope) =>
      decide(
        false,
        args.map((arg) => () => evaluate(arg, scope)),
      ),
  ],
  [
    '||',
    (args, scope) =>
      decide(
        true,
        args.map((arg) => () => evaluate(arg, scope)),
      ),
  ],
  ['?:', ([condition, yes, no], scope) => evaluate(truth(evaluate(condition, scope)) ? yes : no, scope)],
  ['has', has],
  ['all', (args, scope) => decide(false, each(args, scope))],
  ['exists', (args, scope) => decide(true, each(args, scope))],
  ['exists_one', (args, scope) => each(args, scope).filter((test) => truth(test())).length === 1],
  ['map', (args, scope) => (args.length === 3 ? each(args, scope).map((item) => item()) : unsupported())],
  [
    'filter',
    (args, scope) => {
      const tests = each(args, scope);
      return members(evaluate(args[0], scope)).filter((_, i) => truth(tests[i]!()));
    },
  ],
]);

export function evaluate(expression: Expression | undefined, scope: Scope): Json {
  if (!expression) unsupported();
  if ('literal' in expression) return expression.literal;
  if ('variable' in expression) return scope.get(expression.variable) ?? unsupported();
  const { call, args } = expression;
  const macro = MACROS.get(call);
  if (macro) return macro(args, scope);
  return (FUNCTIONS.get(call) ?? unsupported())(...args.map((arg) => evaluate(arg, scope)));
}

function decide(decisive: boolean, tests: (() => Json)[]): boolean {
  let failure: Failure | undefined;
  for (const test of tests) {
    try {
      if (truth(test()) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

function has([field]: Expression[], scope: Scope): boolean {
  const [target, key] = field && 'call' in field && field.call === '.' ? field.args : unsupported();
  return (select(evaluate(target, scope), evaluate(key, scope)) ?? null) !== null;
}

function each([collection, name, test]: Expression[], scope: Scope): (() => Json)[] {
  const variable = name && 'variable' in name ? name.variable : unsupported();
  return members(evaluate(collection, scope)).map((item) => () => evaluate(test, new Map(scope).set(variable, item)));
}

function select(target: Json, key: Json): Json | undefined {
  return Array.isArray(target) ? target[number(key)] : at(target, text(key));
}

function members(value: Json): Json[] {
  return Array.isArray(value) ? value : isObject(value) ? entries(value).map(([key]) => key) : unsupported();
}

function truth(value: Json): boolean {
  return typeof value === 'boolean' ? value : unsupported();
}

function number(value: Json): number {
  return typeof value === 'number' ? value : unsupported();
}

function milliseconds(duration: number | { error: string }): number {
  return typeof duration === 'number' ? duration : unsupported();
}

function text(value: Json): string {
  return typeof value === 'string' ? value : unsupported();
}

function fail(message: string): never {
  throw new Failure(message);
}
