import { at, type Json } from '../values/json.ts';
import type { TextMemo } from '../values/text-memo.ts';
import { DocumentError, lineAt } from './document-error.ts';
import { Cursor } from './yaml/cursor.ts';
import { type Offsets, parseDocument, type Strictness } from './yaml/parser.ts';

export interface LocatedDocument {
  value: Json;
  /** The line of the deepest key or item on the path that exists. */
  lineOf(path: (string | number)[]): number;
}

/** The first document of a text, as sigs.k8s.io/yaml reads it: null if there is none. Throws a DocumentError. */
export function parseYaml(text: string): Json {
  return parseDocument(new Cursor(normalised(text), 0), {});
}

/** Every document that is not empty, one at a time. Nobody may change those that come from a `memo`. */
export function* yamlDocuments(text: string, strictness: Strictness, memo?: TextMemo<Json>): Generator<Json, void> {
  for (const cursor of sections(text)) {
    const parse = () => parseDocument(cursor, strictness);
    const value = memo ? memo.get(cursor.text, parse) : parse();
    if (value !== null) yield value;
  }
}

/** Every document that is not empty, with its lines. A repeated key is an error, since it would drop what it repeats. */
export function parseYamlWithLines(text: string): LocatedDocument[] {
  return [...sections(text)].flatMap((cursor) => {
    const offsets: Offsets = new Map();
    const value = parseDocument(cursor, { refusesRest: true, offsets });
    const start = cursor.text.search(/^(?!---)[ \t]*[^\s#]/m);
    return value === null ? [] : [{ value, lineOf: (path) => cursor.lineOf(offsetOf(value, path, offsets) ?? start) }];
  });
}

/** kubectl cuts a stream at its `---` lines before it parses any of it. A `---` with nothing before it stays with the next document. */
function* sections(stream: string): Generator<Cursor> {
  const text = normalised(stream);
  let [start, linesBefore] = [0, 0];
  for (const { 0: separator, index } of text.matchAll(/(?<![^\n])---[^\n]*\n/g)) {
    const section = text.slice(start, index);
    const line = linesBefore + lineAt(section, section.length);
    if (!/^---\s*(#|$)/.test(separator)) {
      const reason = `invalid Yaml document separator: ${separator.slice(3).trim()}`;
      throw new DocumentError(line, reason, reason);
    }
    if (section === '') continue;
    yield new Cursor(section, linesBefore);
    [start, linesBefore] = [index + separator.length, line];
  }
  yield new Cursor(text.slice(start), linesBefore);
}

function normalised(text: string): string {
  const lines = text.replace(/^\uFEFF/, '').replace(/\r\n?|\x85/g, '\n');
  return lines.endsWith('\n') ? lines : `${lines}\n`;
}

function offsetOf(value: Json | undefined, [step, ...rest]: (string | number)[], offsets: Offsets): number | undefined {
  if (step === undefined || typeof value !== 'object' || value === null) return undefined;
  const inner = Array.isArray(value) ? value[Number(step)] : at(value, String(step));
  return offsetOf(inner, rest, offsets) ?? offsets.get(value)?.get(String(step));
}
