import { lineAt } from '../../encoding/document-error.ts';
import { quote } from '../../go/quote.ts';
import { PrintError } from '../printer.ts';
import { lex, type Token } from './lex.ts';

/** A template's tokens as its parser reads them, with the variables that are in scope at that point. */
export class Tokens {
  variables = ['$'];
  position = 0;
  readonly #source: string;
  readonly #tokens: Token[];

  constructor(source: string) {
    this.#source = source;
    this.#tokens = lex(source);
  }

  /** The next token, which may be a space. */
  get ahead(): Token {
    return this.#tokens[Math.min(this.position, this.#tokens.length - 1)] as Token;
  }

  peek(): Token {
    if (this.ahead.kind === 'space') this.position++;
    return this.ahead;
  }

  next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  accept(kind: string): boolean {
    const isThere = this.peek().kind === kind;
    if (isThere) this.position++;
    return isThere;
  }

  expect(kind: string, context: string): Token {
    return this.peek().kind === kind ? this.next() : this.unexpected(context);
  }

  unexpected(context: string): never {
    const { kind, text } = this.peek();
    if (kind === 'error') this.fail(text);
    const quoted = text.length > 10 ? `${quote(text.slice(0, 10))}...` : quote(text);
    const isKeyword = kind === text && /^[a-z.]/.test(text);
    return this.fail(`unexpected ${kind === 'EOF' ? kind : isKeyword ? `<${text}>` : quoted} in ${context}`);
  }

  fail(message: string): never {
    throw new PrintError(`template: output:${lineAt(this.#source, this.ahead.offset)}: ${message}`);
  }
}
