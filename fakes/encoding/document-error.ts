/** How deep lists and mappings may nest. The largest CRD schemas reach about 40. */
export const MAX_NESTING = 256;

/** How many values the aliases of one YAML document may stand for in all. */
export const MAX_ALIASED_VALUES = 5_000_000;

export const TOO_DEEP = `exceeded max depth of ${MAX_NESTING}`;

/** Text that is not YAML or JSON. The message is in Go's words, whose line numbers start again in each document. */
export class DocumentError extends Error {
  /** Counted from 1, at the start of the whole text. */
  readonly line: number;
  /** The message without its prefix and position, to show after a file name and `line`. */
  readonly reason: string;

  constructor(line: number, reason: string, message = `yaml: ${reason}`) {
    super(message);
    this.line = line;
    this.reason = reason;
  }
}

/** A key that comes twice in one mapping. Go keeps the later value. */
export interface RepeatedKey {
  key: string;
  line: number;
  /** It is a key of the document itself. */
  isTop: boolean;
}

/** The line, counted from 1, that holds an offset. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let i = text.indexOf('\n'); i !== -1 && i < offset; i = text.indexOf('\n', i + 1)) line++;
  return line;
}
