const DECIMAL = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const ONE = 10n ** 9n;

/** A quantity in billionths, or undefined when it is not one. */
export function parseQuantity(text: string): bigint | undefined {
  const match = /^([-+]?)(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,3})|([KMGTPE]i)|([numkMGTPE]?))$/.exec(text);
  if (!match || text === '') return undefined;
  const [, sign, whole = '', fraction = '', exponent, binary = '', decimal = ''] = match;
  const power = Number(exponent ?? 0) + 3 * DECIMAL.indexOf(decimal) - fraction.length;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY.indexOf(binary));
  const scale = 10n ** BigInt(Math.abs(power));
  const size = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === '-' ? -size : size;
}

/** The form in which the server stores a quantity: `0.5` is `500m` and `1024Mi` is `1Gi`. */
export function canonicalQuantity(text: string): string | undefined {
  const amount = parseQuantity(text);
  if (amount === undefined) return undefined;
  if (amount === 0n) return '0';
  const binary = text.endsWith('i') && amount % ONE === 0n && (amount < 0n ? -amount : amount) >= 1024n * ONE;
  const [base, suffixes] = binary ? [1024n, BINARY] : [1000n, DECIMAL];
  let [digits, step] = [binary ? amount / ONE : amount, 0];
  for (; digits % base === 0n && step < suffixes.length - 1; step++) digits /= base;
  return /[eE][-+]?\d/.test(text) && step !== 3 ? `${digits}e${3 * step - 9}` : `${digits}${suffixes[step]}`;
}
