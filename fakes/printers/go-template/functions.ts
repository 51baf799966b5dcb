import { at, entries } from '../../values/json.ts';
import { decodeBase64 } from '../../go/base64.ts';
import { GoNumber, isMap, isNil, plain, show, typeOf, type GoValue } from '../../go/value.ts';
import { equals, isLess, kindOf } from '../go-compare.ts';
import { fail } from '../printer.ts';
import { bytesOf, textOf } from './bytes.ts';
import { printf } from './printf.ts';

export interface Signature {
  /** How many arguments it needs. */
  arity: number;
  isVariadic?: boolean;
  /** Whether the first argument must be a string. */
  takesString?: boolean;
  run: (...args: GoValue[]) => GoValue;
}

const fixed = (arity: number, run: Signature['run']): Signature => ({ arity, run });
const variadic = (arity: number, run: Signature['run']): Signature => ({ arity, isVariadic: true, run });

/** text/template's own functions, and kubectl's `exists` and `base64decode`. The evaluator cuts `and` and `or` short. */
export const FUNCTIONS = new Map<string, Signature>([
  ['and', variadic(1, (...args) => args.at(-1))],
  ['base64decode', { ...fixed(1, (text) => base64decode(text as string)), takesString: true }],
  ['call', variadic(1, (callee) => fail(isNil(callee) ? 'call of nil' : `non-function of type ${typeOf(callee)}`))],
  [
    'eq',
    variadic(1, (a, ...rest) =>
      rest.length > 0 ? rest.some((b) => eq(a, b)) : fail('missing argument for comparison'),
    ),
  ],
  ['exists', variadic(1, exists)],
  ['ge', fixed(2, (a, b) => !lt(a, b))],
  ['gt', fixed(2, (a, b) => !lt(a, b) && !eq(a, b))],
  [
    'html',
    escaper(
      /[\0"'&<>]/g,
      (c) => ({ '\0': '\ufffd', '&': '&amp;', '<': '&lt;', '>': '&gt;' })[c] ?? `&#${c.charCodeAt(0)};`,
    ),
  ],
  ['index', variadic(1, (item, ...keys) => keys.reduce(index, item ?? fail('index of untyped nil')))],
  [
    'js',
    escaper(/[\\'"<>&=]|[^\p{L}\p{M}\p{N}\p{P}\p{S} \x7f]/gu, (c) =>
      /[\\'"]/.test(c) ? `\\${c}` : `\\u${hex(c.codePointAt(0), 4)}`,
    ),
  ],
  ['le', fixed(2, (a, b) => lt(a, b) || eq(a, b))],
  ['len', fixed(1, (item) => new GoNumber('int', lengthOf(item)))],
  ['lt', fixed(2, lt)],
  ['ne', fixed(2, (a, b) => !eq(a, b))],
  ['not', fixed(1, (value) => !isTrue(value))],
  ['or', variadic(1, (...args) => args.at(-1))],
  ['print', variadic(0, print)],
  ['printf', { ...variadic(1, (format, ...args) => printf(format as string, args)), takesString: true }],
  ['println', variadic(0, (...args) => `${args.map((arg) => show(arg)).join(' ')}\n`)],
  ['slice', variadic(1, slice)],
  [
    'urlquery',
    escaper(/[^\w.~-]/gu, (c) => (c === ' ' ? '+' : [...bytesOf(c)].map((byte) => `%${hex(byte, 2)}`).join(''))),
  ],
]);

export function isTrue(value: GoValue): boolean {
  return Array.isArray(value) || isMap(value) ? lengthOf(value) > 0 : Boolean(plain(value));
}

function eq(a: GoValue, b: GoValue): boolean {
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  if (kindOf(a) !== kindOf(b)) fail(`incompatible types for comparison: ${typeOf(a)} and ${typeOf(b)}`);
  if (kindOf(a) !== undefined) return equals(a, b);
  if (typeOf(a) === typeOf(b)) fail(`non-comparable type ${printf('%s', [b])}: ${typeOf(b)}`);
  return fail(`non-comparable types ${printf('%s', [a])}: ${typeOf(a)}, ${typeOf(b)}: ${show(b)}`);
}

function lt(a: GoValue, b: GoValue): boolean {
  // `eq` throws Go's error for two scalars of different kinds.
  return kindOf(a) && kindOf(b) && kindOf(a) !== kindOf(b) ? eq(a, b) : isLess(a, b);
}

function lengthOf(item: GoValue): number {
  if (item === undefined) fail('reflect: call of reflect.Value.Type on zero Value');
  if (item === null) fail('len of nil pointer');
  if (typeof item === 'string') return bytesOf(item).length;
  return Array.isArray(item) ? item.length : isMap(item) ? entries(item).length : fail(`len of type ${typeOf(item)}`);
}

function index(item: GoValue, key: GoValue): GoValue {
  if (isNil(item)) fail('index of nil pointer');
  if (isMap(item)) {
    if (typeof key === 'string') return at(item, key) ?? null;
    fail(isNil(key) ? 'value is nil; should be of type string' : `value has type ${typeOf(key)}; should be string`);
  }
  if (typeof item !== 'string' && !Array.isArray(item)) fail(`can't index item of type ${typeOf(item)}`);
  const i = position(key, lengthOf(item));
  if (i === lengthOf(item)) fail(`reflect: ${typeof item === 'string' ? 'string' : 'slice'} index out of range`);
  return typeof item === 'string' ? new GoNumber('uint8', bytesOf(item).readUInt8(i)) : item[i];
}

function position(key: GoValue, length: number): number {
  if (kindOf(key) !== 'integer') fail(`cannot index slice/array with ${isNil(key) ? 'nil' : `type ${typeOf(key)}`}`);
  const i = Number(plain(key));
  return i >= 0 && i <= length ? i : fail(`index out of range: ${i}`);
}

function slice(item: GoValue, ...keys: GoValue[]): GoValue {
  if (isNil(item)) fail('slice of untyped nil');
  if (keys.length > 3) fail(`too many slice indexes: ${keys.length}`);
  if (typeof item === 'string' && keys.length === 3) fail('cannot 3-index slice a string');
  if (typeof item !== 'string' && !Array.isArray(item)) fail(`can't slice item of type ${typeOf(item)}`);
  const [from = 0, to = lengthOf(item), capacity = to] = keys.map((key) => position(key, lengthOf(item)));
  if (from > to || to > capacity) fail(`invalid slice index: ${from > to ? `${from} > ${to}` : `${to} > ${capacity}`}`);
  return typeof item === 'string' ? textOf(bytesOf(item).subarray(from, to)) : item.slice(from, to);
}

function exists(item: GoValue, ...keys: GoValue[]): boolean {
  try {
    return keys.length === 0 || !isNil(keys.reduce(index, item));
  } catch {
    return false;
  }
}

function base64decode(text: string): string {
  const bytes = decodeBase64(text);
  return bytes instanceof Error ? fail(`base64 decode failed: ${bytes.message}`) : textOf(bytes);
}

/** Go puts a space between two arguments when neither is a string. */
function print(...args: GoValue[]): string {
  const isSpaced = (i: number) => i > 0 && typeof args[i] !== 'string' && typeof args[i - 1] !== 'string';
  return args.map((arg, i) => (isSpaced(i) ? ' ' : '') + show(arg)).join('');
}

function escaper(special: RegExp, escape: (character: string) => string): Signature {
  return variadic(0, (...args) => print(...args.map((arg) => arg ?? '<no value>')).replace(special, escape));
}

function hex(code: number | undefined, width: number): string {
  return (code ?? 0).toString(16).toUpperCase().padStart(width, '0');
}
