import { byBytes } from '../go/order.ts';
import { plain, typeOf, type GoValue } from '../go/value.ts';
import { PrintError } from './printer.ts';

const KINDS: Record<string, string> = {
  bool: 'bool',
  string: 'string',
  float64: 'float',
  int: 'integer',
  int64: 'integer',
  uint8: 'integer',
};

/** What a value can be compared with: undefined for nil, a list or a map. */
export const kindOf = (value: GoValue): string | undefined => KINDS[typeOf(value)];

/** Go's comparison of two scalars, which never mixes kinds: not even an integer and a float. */
export function equals(a: GoValue, b: GoValue): boolean {
  return kindOfBoth(a, b) === 'integer'
    ? BigInt(plain(a) as number) === BigInt(plain(b) as number)
    : plain(a) === plain(b);
}

export function isLess(a: GoValue, b: GoValue): boolean {
  const kind = kindOfBoth(a, b);
  if (kind === 'bool') throw new PrintError('invalid type for comparison');
  return kind === 'string' ? byBytes(a as string, b as string) < 0 : (plain(a) as number) < (plain(b) as number);
}

export const isAtMost = (a: GoValue, b: GoValue): boolean => isLess(a, b) || equals(a, b);

function kindOfBoth(a: GoValue, b: GoValue): string {
  const [kind, other] = [kindOf(a), kindOf(b)];
  if (kind === undefined || other === undefined) throw new PrintError('invalid type for comparison');
  if (kind !== other) throw new PrintError('incompatible types for comparison');
  return kind;
}
