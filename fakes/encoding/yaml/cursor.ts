import { DocumentError, lineAt } from '../document-error.ts';

/** A place in the text of one document, whose every line ends in `\n`. */
export class Cursor {
  readonly text: string;
  /** How many lines of the stream stand before this text. */
  readonly linesBefore: number;
  offset = 0;
  lineStart = 0;
  #lineEnds: number[] | undefined;

  constructor(text: string, linesBefore: number) {
    this.text = text;
    this.linesBefore = linesBefore;
  }

  get column(): number {
    return this.offset - this.lineStart;
  }

  /** Empty past the end. */
  char(ahead = 0): string {
    return this.text.charAt(this.offset + ahead);
  }

  isBlank(ahead = 0): boolean {
    return !(this.text.charCodeAt(this.offset + ahead) > 32);
  }

  /** Whether a line starts here with `---` or `...`. */
  get isAtMarker(): boolean {
    return this.column === 0 && /^(---|\.\.\.)\s/.test(this.text.slice(this.offset, this.offset + 4));
  }

  /** Whether only white space stands before this place on its line. */
  get isAtIndentation(): boolean {
    return /^[ \t]*$/.test(this.text.slice(this.lineStart, this.offset));
  }

  /** Moves past what a sticky pattern matches within the line, and returns it. */
  take(pattern: RegExp): string {
    const start = (pattern.lastIndex = this.offset);
    if (pattern.test(this.text)) this.offset = pattern.lastIndex;
    return this.text.slice(start, this.offset);
  }

  takeBreak(): boolean {
    if (this.char() !== '\n') return false;
    this.lineStart = ++this.offset;
    return true;
  }

  /** go-yaml counts lines from 1 in its scanner and from 0 in its parser. It names neither the first, nor one for a value. */
  fail(reason: string, stage: 'scanner' | 'parser' | 'value' = 'scanner', offset = this.offset, cause = offset): never {
    const line = lineAt(this.text, offset);
    const place = stage === 'value' || line === 1 ? '' : `line ${stage === 'parser' ? line - 1 : line}: `;
    throw new DocumentError(this.lineOf(cause), reason, `yaml: ${place}${reason}`);
  }

  /** Counted from the start of the stream. */
  lineOf(offset: number): number {
    // Each case of a file asks for its line, so counting from the top each time would be quadratic.
    const ends = (this.#lineEnds ??= [...this.text.matchAll(/\n/g)].map(({ index }) => index));
    let [low, high] = [0, ends.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle]! < offset) low = middle + 1;
      else high = middle;
    }
    return this.linesBefore + low + 1;
  }
}
