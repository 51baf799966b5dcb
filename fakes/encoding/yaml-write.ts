import { isObject, type Json, type JsonObject, put } from '../values/json.ts';
import { goFloat } from '../go/float.ts';
import { isPlainWord, yamlString } from './yaml/write-string.ts';
import { asLine } from '../values/text.ts';

/** A longer key is written after a `?`, on a line of its own. */
const MAX_SIMPLE_KEY = 128;

/** YAML as sigs.k8s.io/yaml writes it, with a final newline. */
export function toYaml(value: Json): string {
  return write(value, 0, -1);
}

/** A copy whose keys are in the order that `toYaml` writes them in, as if it were read from that text. */
export function inYamlOrder<T extends Json>(value: T): T {
  if (Array.isArray(value)) return value.map(inYamlOrder) as T;
  if (!isObject(value)) return value;
  const copy: JsonObject = {};
  for (const key of Object.keys(value).sort(naturally))
    if (value[key] !== undefined) put(copy, key, inYamlOrder(value[key]));
  return copy as T;
}

/** The lines of a value that starts at `column`, inside a collection that is indented by `outer`. */
function write(value: Json, column: number, outer: number): string {
  if (typeof value === 'string') return asLine(yamlString(value, { column, indent: Math.max(outer, 0) + 2 }));
  if (typeof value === 'number') return `${Number.isInteger(value) && isWritable(value) ? value : goFloat(value)}\n`;
  if (typeof value !== 'object' || value === null) return `${value}\n`;
  const margin = ' '.repeat(column);
  let text = '';
  if (Array.isArray(value)) for (const item of value) text += `${text && margin}- ${write(item, column + 2, column)}`;
  else
    for (const key of Object.keys(value).sort(naturally))
      if (value[key] !== undefined) text += (text && margin) + field(key, value[key], margin);
  return text || (Array.isArray(value) ? '[]\n' : '{}\n');
}

function field(key: string, value: Json, margin: string): string {
  const { length: indent } = margin;
  const isWord = key.length <= MAX_SIMPLE_KEY && isPlainWord(key);
  if (!isWord && (/[\n\r\x85\u2028\u2029]/.test(key) || Buffer.byteLength(key) > MAX_SIMPLE_KEY))
    return `? ${write(key, indent + 2, indent)}${margin}: ${write(value, indent + 2, indent)}`;
  const name = isWord ? key : yamlString(key, { column: -Infinity, indent });
  if (Array.isArray(value) && value.length > 0) return `${name}:\n${margin}${write(value, indent, indent)}`;
  if (isObject(value) && Object.values(value).some((each) => each !== undefined))
    return `${name}:\n${margin}  ${write(value, indent + 2, indent)}`;
  return `${name}: ${write(value, indent + (isWord ? name : [...name]).length + 2, indent)}`;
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
  const [xIsLetter, yIsLetter] = [isLetter(x), isLetter(y)];
  if (xIsLetter || yIsLetter) return xIsLetter && yIsLetter ? x - y : xIsLetter ? 1 : -1;
  const lead = (a[i] === '0' || b[i] === '0') && /[1-9]0*$/.test(a.slice(0, i)) ? '1' : '0';
  const [m = '', n = ''] = [a, b].map((key) => /^\d*/.exec(key.slice(i))?.[0]);
  return (
    Number(BigInt.asIntN(64, BigInt(lead + m)) - BigInt.asIntN(64, BigInt(lead + n))) || m.length - n.length || x - y
  );
}

function isLetter(code: number): boolean {
  return code < 128 ? (code | 32) >= 97 && (code | 32) <= 122 : /\p{L}/u.test(String.fromCodePoint(code));
}
