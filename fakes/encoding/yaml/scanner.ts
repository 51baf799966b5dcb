import { MAX_NESTING, TOO_DEEP } from '../document-error.ts';
import type { Cursor } from './cursor.ts';
import { scanBlock, scanPlain, scanQuoted } from './scan-scalar.ts';

type Indicator = '[' | ']' | '{' | '}' | ',' | '-' | '?' | ':' | '&' | '*' | '!' | '%' | '---' | '...';

export interface Token {
  /** `list`, `map` and `dedent` open and close what indentation nests. Every key follows a `?`, written or not. */
  kind: Indicator | 'list' | 'map' | 'dedent' | 'plain' | 'string' | 'end';
  text: string;
  offset: number;
}

/** A token that starts a key if a `:` follows on its line. */
interface Candidate {
  token: Token;
  lineStart: number;
  /** It stands where its mapping's keys do, so it can be nothing else. */
  isRequired: boolean;
}

const MAX_KEY_LENGTH = 1024;
const SPACES = / *(?:#[^\n]*)?/y;
const BLANKS = /[ \t]*(?:#[^\n]*)?/y;

/** The tokens of YAML by libyaml's rules, which Go follows. They accept and refuse other things than the standard does. */
export class Scanner {
  private readonly cursor: Cursor;
  private readonly queue: Token[] = [];
  private readonly indents: number[] = [];
  /** One place for the block level, and one for each open bracket. */
  private readonly candidates: (Candidate | undefined)[] = [undefined];
  private allowsKey = true;

  constructor(cursor: Cursor) {
    this.cursor = cursor;
  }

  peek(): Token {
    for (;;) {
      const head = this.queue[0];
      let level = this.candidates.length - 1;
      while (level >= 0 && this.candidates[level]?.token !== head) level--;
      if (head && !this.mayBeKey(level)) return head;
      this.scan();
    }
  }

  next(): Token {
    this.peek();
    return this.queue.shift() as Token;
  }

  private get inFlow(): boolean {
    return this.candidates.length > 1;
  }

  private get indent(): number {
    return this.indents.at(-1) ?? -1;
  }

  private scan(): void {
    const { cursor } = this;
    for (;;) {
      cursor.take(this.inFlow || !this.allowsKey ? BLANKS : SPACES);
      if (!cursor.takeBreak()) break;
      if (!this.inFlow) this.allowsKey = true;
    }
    const char = cursor.char();
    const isMarker = char === '' || cursor.isAtMarker || (char === '%' && cursor.column === 0);
    for (; !this.inFlow && this.indent > (isMarker ? -1 : cursor.column); this.indents.pop()) this.push('dedent');
    if (!isMarker) return this.scanContent(char);
    this.dropCandidate();
    this.allowsKey = false;
    this.push(char === '' ? 'end' : char === '%' ? char : (char.repeat(3) as Indicator));
    if (char !== '%') cursor.take(/.{3}/y);
    else if (!cursor.take(/%YAML .*/y)) cursor.fail('could not find expected directive name');
  }

  private scanContent(char: string): void {
    const { cursor, inFlow } = this;
    if (char === '[' || char === '{') {
      this.value(char, () => cursor.take(/./y));
      this.allowsKey = true;
      if (this.candidates.push(undefined) > MAX_NESTING + 1) cursor.fail(TOO_DEEP);
    } else if (char === ']' || char === '}' || char === ',') {
      this.mark(char, char === ',');
      if (char !== ',' && inFlow) this.candidates.pop();
    } else if (char === '-' && cursor.isBlank(1)) this.entry(char, 'block sequence entries');
    else if (char === '?' && (inFlow || cursor.isBlank(1))) this.entry(char, 'mapping keys');
    else if (char === ':' && (inFlow || cursor.isBlank(1))) this.colon();
    else if (char === '&' || char === '*') this.value(char, () => this.anchorName());
    else if (char === '!') this.value(char, () => this.tag());
    else if (char === '"' || char === "'") this.value('string', () => scanQuoted(cursor, char));
    else if ((char === '|' || char === '>') && !inFlow) {
      this.dropCandidate();
      this.allowsKey = true;
      this.push('string').text = scanBlock(cursor, this.indent);
    } else if ('\t|>%@`'.includes(char)) cursor.fail('found character that cannot start any token');
    else {
      const { offset } = this.value('plain', () => scanPlain(cursor, this.indent, inFlow));
      // The scalar has read on to the next line's first word, to see whether that continues it.
      this.allowsKey = cursor.lineStart > offset && cursor.isAtIndentation;
    }
  }

  private value(kind: Token['kind'], read: () => string): Token {
    const token = this.push(kind);
    if (this.allowsKey) {
      this.dropCandidate();
      const { lineStart, column } = this.cursor;
      this.candidates[this.candidates.length - 1] = {
        token,
        lineStart,
        isRequired: !this.inFlow && this.indent === column,
      };
    }
    this.allowsKey = false;
    token.text = read();
    return token;
  }

  private entry(kind: '-' | '?' | ':', what: string): void {
    if (!this.inFlow && !this.allowsKey) this.cursor.fail(`${what} are not allowed in this context`);
    this.open(kind === '-' ? 'list' : 'map', this.cursor.column, this.cursor.offset, this.queue.length);
    this.mark(kind, kind === '-' || !this.inFlow);
  }

  private colon(): void {
    const level = this.candidates.length - 1;
    const candidate = this.mayBeKey(level) ? this.candidates[level] : undefined;
    if (candidate === undefined) return this.entry(':', 'mapping values');
    const { token, lineStart } = candidate;
    const position = this.queue.indexOf(token);
    this.queue.splice(position, 0, { kind: '?', text: '', offset: token.offset });
    this.open('map', token.offset - lineStart, token.offset, position);
    this.candidates[level] = undefined;
    this.mark(':', false);
  }

  private open(kind: 'list' | 'map', column: number, offset: number, position: number): void {
    if (this.inFlow || column <= this.indent) return;
    this.indents.push(column);
    this.queue.splice(position, 0, { kind, text: '', offset });
  }

  private mark(kind: Indicator, allowsKey: boolean): void {
    this.dropCandidate();
    this.allowsKey = allowsKey;
    this.push(kind);
    this.cursor.offset++;
  }

  private mayBeKey(level: number): boolean {
    const candidate = level < 0 ? undefined : this.candidates[level];
    if (candidate === undefined) return false;
    const { lineStart, offset } = this.cursor;
    if (candidate.lineStart === lineStart && offset <= candidate.token.offset + MAX_KEY_LENGTH) return true;
    this.dropCandidate(level);
    return false;
  }

  private dropCandidate(level = this.candidates.length - 1): void {
    const candidate = this.candidates[level];
    if (candidate?.isRequired)
      this.cursor.fail("could not find expected ':'", 'scanner', this.cursor.offset, candidate.token.offset);
    this.candidates[level] = undefined;
  }

  private anchorName(): string {
    const name = this.cursor.take(/.[\w-]+(?=[\s?:,\]}%@`])/y).slice(1);
    return name || this.cursor.fail('did not find expected alphabetic or numeric character');
  }

  private tag(): string {
    const tag = this.cursor.take(/!<[^>\s]*>|![-\w;/?:@&=+$,.!~*'()[\]%]*/y);
    if (/^![\w-]*!$|%(?![\da-f]{2})/i.test(tag)) this.cursor.fail('did not find expected tag URI');
    if (/^![\w-]+!/.test(tag)) this.cursor.fail('found undefined tag handle', 'parser');
    if (!this.cursor.isBlank()) this.cursor.fail('did not find expected whitespace or line break');
    const decoded = tag.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
    return decoded.replace(/^!<tag:yaml\.org,2002:(.*)>$/, '!!$1');
  }

  private push(kind: Token['kind']): Token {
    const token = { kind, text: '', offset: this.cursor.offset };
    this.queue.push(token);
    return token;
  }
}
