import { entries, isObject, type Json } from '../values/json.ts';
import { goFloat } from '../go/float.ts';
import { yamlString } from './yaml/write-string.ts';
import { asLine } from '../values/text.ts';

/** A longer key is written after a `?`, on a line of its own. */
const MAX_SIMPLE_KEY = 128;

/** YAML as sigs.k8s.io/yaml writes it, with a final newline. */
export function toYaml(value: Json): string {
  return asLine(write(value, 0, -1));
}

/** A value that starts at `column`, inside a collection that is indented by `outer`. */
function write(value: Json, column: number, outer: number): string {
  if (typeof value === 'string') return yamlString(value, { column, indent: Math.max(outer, 0) + 2 });
  if (typeof value === 'number') return Number.isInteger(value) && isWritable(value) ? String(value) : goFloat(value);
  if (typeof value !== 'object' || value === null) return String(value);
  const lines = Array.isArray(value)
    ? value.map((item) => `- ${write(item, column + 2, column)}`)
    : entries(value)
        .sort(([a], [b]) => naturally(a, b))
        .map(([key, item]) => field(key, item, column));
  if (lines.length === 0) return Array.isArray(value) ? '[]' : '{}';
  return lines.map(asLine).join(' '.repeat(column));
}

function field(key: string, value: Json, indent: number): string {
  const margin = ' '.repeat(indent);
  if (/[\n\r\x85\u2028\u2029]/.test(key) || Buffer.byteLength(key) > MAX_SIMPLE_KEY) {
    return `? ${asLine(write(key, indent + 2, indent))}${margin}: ${write(value, indent + 2, indent)}`;
  }
  const name = yamlString(key, { column: -Infinity, indent });
  if (Array.isArray(value) && value.length > 0) return `${name}:\n${margin}${write(value, indent, indent)}`;
  if (isObject(value) && entries(value).length > 0) return `${name}:\n${margin}  ${write(value, indent + 2, indent)}`;
  return `${name}: ${write(value, indent + [...name].length + 2, indent)}`;
}

/** Whether a whole number fits an int64 or a uint64. */
function isWritable(value: number): boolean {
  return value > -(2 ** 63) && value < 2 ** 64;
}

/** go-yaml's order of keys: runs of digits compare as numbers, and letters come after everything else. */
function naturally(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  const [x, y] = [a.codePointAt(i), b.codePointAt(i)];
  if (x === undefined || y === undefined) return a.length - b.length;
  const [xIsLetter, yIsLetter] = [x, y].map((code) => /\p{L}/u.test(String.fromCodePoint(code)));
  if (xIsLetter || yIsLetter) return xIsLetter && yIsLetter ? x - y : xIsLetter ? 1 : -1;
  const lead = (a[i] === '0' || b[i] === '0') && /[1-9]0*$/.test(a.slice(0, i)) ? '1' : '0';
  const [m = '', n = ''] = [a, b].map((key) => /^\d*/.exec(key.slice(i))?.[0]);
  return (
    Number(BigInt.asIntN(64, BigInt(lead + m)) - BigInt.asIntN(64, BigInt(lead + n))) || m.length - n.length || x - y
  );
}
