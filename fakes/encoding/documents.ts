import type { Json } from '../cluster/value.ts';
import { DocumentError, lineAt, MAX_NESTING, TOO_DEEP } from './document-error.ts';
import { scanJson } from './json-syntax.ts';
import { parseJson } from './json.ts';
import { parseYamlStream } from './yaml-read.ts';

export { DocumentError, MAX_ALIASED_VALUES, MAX_NESTING } from './document-error.ts';

/** Past this size, text that starts as JSON and breaks is broken JSON: nobody writes so much YAML in flow style. */
const MAX_FLOW_YAML = 1 << 20;

/** The documents of a YAML or concatenated JSON stream, as kubectl reads them. Throws a DocumentError. */
export function parseDocuments(stream: string): Json[] {
  const text = stream.replace(/^\uFEFF/, '');
  if (!/^\s*\{/.test(text)) return parseYamlStream(text);
  const documents: Json[] = [];
  for (let start = 0; start < text.length;) {
    const { end, problem } = scanJson(text, start, MAX_NESTING);
    if (problem === undefined) {
      documents.push(parseJson(text.slice(start, end)));
      start = end;
      continue;
    }
    const reason = problem.endsWith('max depth') ? TOO_DEEP : problem;
    const message = end < text.length ? `json: offset ${end + 1}: ${reason}` : 'unexpected EOF';
    const error = new DocumentError(lineAt(text, end), reason, message);
    // YAML may start with a brace too, so kubectl tries that until it has seen two JSON documents.
    if (documents.length > 1 || reason === TOO_DEEP || text.length - start > MAX_FLOW_YAML) throw error;
    try {
      return [...documents, ...parseYamlStream(text.slice(start))];
    } catch {
      throw error;
    }
  }
  return documents.filter((document) => document !== null);
}
