import { scanJson } from '../go/json-syntax.ts';
import type { Json } from '../values/json.ts';
import { TextMemo } from '../values/text-memo.ts';
import { DocumentError, lineAt, MAX_NESTING, type RepeatedKey, TOO_DEEP } from './document-error.ts';
import { parseJson } from './json.ts';
import { yamlDocuments } from './yaml-read.ts';
import type { Strictness } from './yaml/parser.ts';

export { DocumentError, MAX_ALIASED_VALUES, MAX_NESTING } from './document-error.ts';

/** Only people repeat keys, and longer JSON is a program's. */
const LONGEST_TYPED = 1024 * 1024;

/** The documents of a YAML or concatenated JSON stream. Throws a DocumentError, also for text that kubectl would pass over. */
export function parseDocuments(stream: string, onRepeatedKey?: Strictness['onRepeatedKey']): Json[] {
  return [...documentsOf(stream, { refusesRest: true, onRepeatedKey })];
}

const [STREAMS, DOCUMENTS] = [new TextMemo<Json[]>(), new TextMemo<Json>()];

/** The same for a manifest, which many read, and most of whose documents are in the next revision too. They are shared. */
export function sharedDocuments(stream: string): readonly Json[] {
  return STREAMS.get(stream, () => [...documentsOf(stream, { refusesRest: true }, DOCUMENTS)]);
}

/** Spares `sharedDocuments` the reading of a stream that was just written from these documents. */
export function shareDocuments(stream: string, documents: Json[]): void {
  STREAMS.get(stream, () => documents);
}

/** What kubectl makes of a stream: the documents before its first mistake, and what it says of that mistake. */
export function readAsKubectl(stream: string): { documents: Json[]; problem?: string } {
  const documents: Json[] = [];
  try {
    for (const document of documentsOf(stream, {})) documents.push(document);
    return { documents };
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    const isConversion = /^(yaml:|json: unsupported)/.test(error.message);
    return { documents, problem: (isConversion ? 'error converting YAML to JSON: ' : '') + error.message };
  }
}

function* documentsOf(stream: string, strictness: Strictness, memo?: TextMemo<Json>): Generator<Json, void> {
  const text = stream.replace(/^\uFEFF/, '');
  if (!/^\s*\{/.test(text)) return yield* yamlDocuments(text, strictness, memo);
  for (let start = 0, count = 0; start < text.length; count++) {
    const { end, problem } = scanJson(text, start, MAX_NESTING);
    if (problem === undefined) {
      const document = parseJson(text.slice(start, end));
      if (strictness.onRepeatedKey) repeatedKeys(text, start, end).forEach(strictness.onRepeatedKey);
      if (document !== null) yield document;
      start = end;
      continue;
    }
    const reason = problem.endsWith('max depth') ? TOO_DEEP : problem;
    const message = end < text.length ? `json: offset ${end + 1}: ${reason}` : 'unexpected EOF';
    const error = new DocumentError(lineAt(text, end), reason, message);
    // YAML may start with a brace too, so kubectl tries that until it has seen two JSON documents.
    if (count > 1) throw error;
    try {
      return yield* yamlDocuments(text.slice(start), strictness);
    } catch {
      throw error;
    }
  }
}

/** In the valid JSON between two offsets. */
function repeatedKeys(text: string, start: number, end: number): RepeatedKey[] {
  if (end - start > LONGEST_TYPED) return [];
  const open: Set<string>[] = [];
  const repeats: RepeatedKey[] = [];
  for (const { 0: token, 1: key = '', 2: colon, index } of text
    .slice(start, end)
    .matchAll(/[{}]|"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?/g)) {
    if (token === '{') open.push(new Set());
    else if (token === '}') open.pop();
    else if (colon && open.at(-1)?.has(key))
      repeats.push({ key, line: lineAt(text, start + index), isTop: open.length === 1 });
    else if (colon) open.at(-1)?.add(key);
  }
  return repeats;
}
