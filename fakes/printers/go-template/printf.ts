import { NotModelled } from '../../values/errors.ts';
import { goExponent, goFloat } from '../../go/float.ts';
import { quote } from '../../go/quote.ts';
import { isNil, plain, show, showSyntax, typeOf, type GoValue } from '../../go/value.ts';
import { kindOf } from '../go-compare.ts';
import { bytesOf } from './bytes.ts';

interface Directive {
  flags: string;
  width: number;
  precision: number | undefined;
  verb: string;
}

const DIRECTIVE = /%([-+# 0]*)(\d*)(?:\.(\d*))?(?:\[(\d+)\])?([^]?)/gu;
const MAX_PRECISION = 40;
const BASES: Record<string, number> = { v: 10, d: 10, b: 2, o: 8, x: 16, X: 16 };

/** Go's fmt.Sprintf, with the `%!d(string=x)` that it writes in place of an error. */
export function printf(format: string, args: GoValue[]): string {
  let next = 0;
  let isReordered = false;
  const text = format.replace(DIRECTIVE, (whole, ...groups: (string | undefined)[]) => {
    const [flags = '', width, precision, index, verb = ''] = groups;
    if (verb === '%' || verb === '') return verb || '%!(NOVERB)';
    if (/[*[OUp]|\d{7}/.test(`${verb} ${width} ${precision ?? ''}`) || (flags.includes('#') && verb !== 'v'))
      unmodelled(whole);
    if (index !== undefined) {
      isReordered = true;
      if (Number(index) < 1 || Number(index) > args.length) return `%!${verb}(BADINDEX)`;
      next = Number(index) - 1;
    }
    if (next >= args.length) return `%!${verb}(MISSING)`;
    const directive = {
      flags,
      verb,
      width: Number(width),
      precision: precision === undefined ? precision : Number(precision),
    };
    const arg = args[next++];
    if (verb === 'T') return pad(typeOf(arg), directive);
    return flags.includes('#') ? showSyntax(arg ?? undefined) : show(arg, (value) => scalar(value, directive));
  });
  const extra = isReordered ? [] : args.slice(next);
  return extra.length === 0 ? text : `${text}%!(EXTRA ${extra.map((arg) => typed(arg, show(arg))).join(', ')})`;
}

function scalar(value: GoValue, directive: Directive): string {
  const { verb } = directive;
  const kind = kindOf(value);
  let text: string | undefined;
  if (kind === 'integer') text = integer(BigInt(plain(value) as number), directive);
  else if (kind === 'float') text = float(Number(plain(value)), directive);
  else if (typeof value === 'string') text = string(value, directive);
  else if (verb === 'v' || (verb === 't' && kind === 'bool')) text = pad(show(value), directive);
  return text ?? `%!${verb}(${typed(value, scalar(value, { ...directive, verb: 'v' }))})`;
}

function typed(value: GoValue, text: string): string {
  return isNil(value) ? '<nil>' : `${typeOf(value)}=${text}`;
}

function string(value: string, directive: Directive): string | undefined {
  const { verb, precision, flags } = directive;
  if (verb === 'x' || verb === 'X') {
    const digits = bytesOf(value).subarray(0, precision).toString('hex');
    return pad(cased(flags.includes(' ') ? digits.replace(/..(?!$)/g, '$& ') : digits, verb), directive);
  }
  if (verb === 'q' && flags.includes('+')) unmodelled('%+q');
  const text = precision === undefined ? value : [...value].slice(0, precision).join('');
  return 'svq'.includes(verb) ? pad(verb === 'q' ? quote(text) : text, directive) : undefined;
}

function integer(value: bigint, directive: Directive): string | undefined {
  const { verb, precision, flags } = directive;
  if (verb === 'c' || verb === 'q') {
    const character = value >= 0 && value <= 0x10ffff ? String.fromCodePoint(Number(value)) : '\ufffd';
    const quoted = { '"': '"', "'": "\\'" }[character] ?? quote(character).slice(1, -1);
    return pad(verb === 'c' ? character : `'${quoted}'`, directive);
  }
  if (BASES[verb] === undefined) return undefined;
  const digits = cased((value < 0 ? -value : value).toString(BASES[verb]), verb).padStart(precision ?? 0, '0');
  return signed(
    value < 0,
    digits,
    precision === undefined ? directive : { ...directive, flags: flags.replace('0', '') },
  );
}

function float(value: number, directive: Directive): string | undefined {
  const { verb, precision } = directive;
  const size = Math.abs(value);
  if (/[bxX]/.test(verb) || (/[vgG]/.test(verb) && precision !== undefined))
    unmodelled(`%.${precision ?? ''}${verb} of a float`);
  if (!/[vefg]/i.test(verb) || verb === 'V') return undefined;
  if ((precision ?? 0) > MAX_PRECISION) unmodelled(`%.${precision}${verb}`);
  let digits = goFloat(size);
  if (/e/i.test(verb)) digits = goExponent(size.toExponential(precision ?? 6));
  if (/f/i.test(verb)) digits = size < 1e21 ? fixed(size, precision ?? 6) : unmodelled('%f of so large a number');
  return signed(value < 0, cased(digits, verb), directive);
}

/** Go rounds an exact half to the even digit, where toFixed rounds it up. */
function fixed(size: number, precision: number): string {
  const [, kept] = new RegExp(`^(\\d+\\.\\d{${precision}})(?<=[02468]\\.?)50*$`).exec(size.toFixed(100)) ?? [];
  return kept?.replace(/\.$/, '') ?? size.toFixed(precision);
}

function signed(isNegative: boolean, digits: string, directive: Directive): string {
  const { flags, width, verb } = directive;
  const sign = isNegative ? '-' : flags.includes('+') && verb !== 'v' ? '+' : flags.includes(' ') ? ' ' : '';
  return pad(sign + (/^[^-]*0[^-]*$/.test(flags) ? digits.padStart(width - sign.length, '0') : digits), directive);
}

function pad(text: string, { flags, width }: Directive): string {
  const missing = width === 0 ? 0 : Math.max(width - [...text].length, 0);
  return flags.includes('-') ? text + ' '.repeat(missing) : (flags.includes('0') ? '0' : ' ').repeat(missing) + text;
}

function cased(digits: string, verb: string): string {
  return verb === verb.toUpperCase() ? digits.toUpperCase() : digits;
}

function unmodelled(directive: string): never {
  throw new NotModelled(`printf's ${directive} in a Go template`);
}
