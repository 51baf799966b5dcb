/** Whether Go holds a decoded JSON number as an int64, which it does when it is whole and fits. */
export function isInteger(value: unknown): boolean {
  return typeof value === 'bigint' || (Number.isInteger(value) && Math.abs(value as number) < 2 ** 63);
}

/** Go's shortest `%g`, which turns to an exponent below 0.0001 and from a million. */
export function goFloat(value: number): string {
  const size = Math.abs(value);
  return size !== 0 && (size < 1e-4 || size >= 1e6) ? goExponent(value.toExponential()) : String(value);
}

/** Go writes at least two digits of an exponent. */
export function goExponent(scientific: string): string {
  return scientific.replace(/(?<=e[+-])\d$/, '0$&');
}
