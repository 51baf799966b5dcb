type Scalar = null | boolean | number | bigint | string;

const WORDS = new Map<string, Scalar>([
  ...spell(true, 'y Y yes Yes YES true True TRUE on On ON'),
  ...spell(false, 'n N no No NO false False FALSE off Off OFF'),
  ...spell(null, ' ~ null Null NULL'),
  ...spell(NaN, '.nan .NaN .NAN'),
  ...spell(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spell(-Infinity, '-.inf -.Inf -.INF'),
]);
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|0[0-7]*|[1-9]\d*)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;
const TIMESTAMP = /^\d{4}-\d\d?-\d\d?([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(\.\d+)?)?$/;

/** YAML 1.2 reads these as text. */
export const OLD_BOOLEAN = /^(y|yes|on|n|no|off)$/i;

/** What an unquoted scalar means to Kubernetes: YAML 1.1 without base-60 numbers or timestamps. */
export function resolvePlain(text: string): Scalar {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  const digits = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  const [, sign, magnitude] = INTEGER.exec(digits) ?? [];
  if (magnitude !== undefined) {
    const integer = BigInt(magnitude.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
    if (BigInt.asIntN(64, integer) === integer)
      return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
    if (sign === '' && integer < 2n ** 64n) return Number(integer);
  }
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? throughJson(Number(digits)) : text;
}

/** The tag that an unquoted scalar would have. Go looks for a timestamp only where it is told to. */
export function tagOf(text: string, mayBeTime: boolean): string {
  const value = resolvePlain(text);
  if (typeof value === 'string') return mayBeTime && TIMESTAMP.test(text) ? '!!timestamp' : '!!str';
  if (value === null) return '!!null';
  if (typeof value === 'boolean') return '!!bool';
  return INTEGER.test(text.replaceAll('_', '')) ? '!!int' : '!!float';
}

/** An unquoted date or time, as Go writes it once it has read it as one. */
export function timeOf(text: string): string | undefined {
  const parts = TIMESTAMP.exec(text);
  if (!parts) return undefined;
  const [, , fraction = '', zone = 'Z', spacedFraction = ''] = parts;
  const [year, month, day, hour = '00', minute = '00', second = '00'] = text
    .split(/\D/, 6)
    .map((part) => part.padStart(2, '0'));
  const whole = `${year}-${month}-${day}T${hour}:${minute}:${second}`;
  if (!new Date(`${whole}Z`).toJSON()?.startsWith(whole)) return undefined;
  return whole + (fraction + spacedFraction).slice(0, 10).replace(/\.?0*$/, '') + zone.replace(/.00:00/, 'Z');
}

/** YAML reaches the server as JSON, where a whole float is written as an integer and read back as one. */
function throughJson(float: number): number | bigint {
  return Math.abs(float) > Number.MAX_SAFE_INTEGER && Math.abs(float) < 2 ** 63 ? BigInt(String(float)) : float + 0;
}

function spell(value: Scalar, spellings: string): [string, Scalar][] {
  return spellings.split(' ').map((spelling) => [spelling, value]);
}
