import { isNode, LineCounter, parseAllDocuments, visit } from 'yaml';
import { InputError } from '../../../fakes/values/errors.ts';
import type { Json } from '../../../fakes/values/json.ts';
import { DocumentError } from '../../../fakes/encoding/documents.ts';

export interface PinDocument {
  /** Every scalar is the text that was written, since 1.10 is not 1.1. A null is empty. */
  value: Json;
  /** Where the deepest node on a path starts. */
  offsetOf: (keys: string[]) => number;
}

export function parsePinDocuments(text: string, name: string): PinDocument[] {
  const lineCounter = new LineCounter();
  const options = { schema: 'failsafe', merge: true, prettyErrors: false, lineCounter, logLevel: 'error' } as const;
  return parseAllDocuments(text, options).map((document) => {
    const [error] = document.errors;
    if (error) throw new DocumentError(lineCounter.linePos(error.pos[0]).line, error.message, error.message);
    visit(document, {
      Scalar(role, node) {
        if (role !== 'key' && node.type === 'PLAIN' && /^(~|null|Null|NULL)$/.test(node.source ?? '')) node.value = '';
      },
    });
    function offsetOf(keys: string[]): number {
      const node = document.getIn(keys, true);
      return (isNode(node) ? node.range?.[0] : undefined) ?? (keys.length > 0 ? offsetOf(keys.slice(0, -1)) : 0);
    }
    try {
      // YAML allows much that breaks a JSON reader.
      if (name.endsWith('.json')) JSON.parse(text);
      return { value: document.toJS() as Json, offsetOf };
    } catch (cause) {
      throw new InputError(`${name}: ${(cause as Error).message}`);
    }
  });
}
