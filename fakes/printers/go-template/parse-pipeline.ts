import { goUnquote, quote } from '../../go/quote.ts';
import { GoNumber, type GoValue } from '../../go/value.ts';
import { FUNCTIONS } from './functions.ts';
import type { Token } from './lex.ts';
import type { Tokens } from './tokens.ts';

/** Where a piece of a template stands and how Go writes it, for its errors. */
export interface Located {
  offset: number;
  text: string;
}

export type Operand = Located & { fields: string[] } & (
    | { kind: 'dot' | 'nil' }
    | { kind: 'constant'; value: GoValue }
    | { kind: 'variable' | 'function'; name: string }
    | { kind: 'pipeline'; pipeline: Pipeline }
  );

export interface Command extends Located {
  head: Operand;
  args: Operand[];
}

export interface Pipeline extends Located {
  variables: string[];
  assigns: boolean;
  commands: Command[];
}

const STARTS_OPERAND = new Set(['.', '(', 'nil', 'field', 'variable', 'identifier', 'string', 'number', 'character']);

/** `$x := a | b c`, up to and including the token that closes it. */
export function parsePipeline(tokens: Tokens, context: string, closer = '}}'): Pipeline {
  const { offset } = tokens.peek();
  const { variables, assigns } = declaration(tokens, context);
  tokens.variables.push(...variables);
  const commands: Command[] = [];
  while (!tokens.accept(closer)) {
    if (!STARTS_OPERAND.has(tokens.peek().kind)) tokens.unexpected(context);
    commands.push(command(tokens));
  }
  if (commands.length === 0) tokens.fail(`missing value for ${context}`);
  commands.forEach(({ head }, i) => {
    if (i > 0 && isLiteral(head)) tokens.fail(`non executable command in pipeline stage ${i + 1}`);
  });
  const declared = variables.length > 0 ? `${variables.join(', ')} ${assigns ? '=' : ':='} ` : '';
  return { offset, text: declared + commands.map(({ text }) => text).join(' | '), variables, assigns, commands };
}

function declaration(tokens: Tokens, context: string): Pick<Pipeline, 'variables' | 'assigns'> {
  const start = tokens.position;
  const variables: string[] = [];
  while (tokens.peek().kind === 'variable') {
    variables.push(tokens.next().text);
    const { kind } = tokens.next();
    if (kind === ':=' || kind === '=') return { variables, assigns: kind === '=' };
    if (kind !== ',') break;
    if (context !== 'range' || variables.length > 1) tokens.fail(`too many declarations in ${context}`);
    if (tokens.peek().kind !== 'variable') tokens.fail('range can only initialize variables');
  }
  tokens.position = start;
  return { variables: [], assigns: false };
}

function command(tokens: Tokens): Command {
  const { offset } = tokens.peek();
  const head = operand(tokens);
  const args: Operand[] = [];
  while (tokens.ahead.kind === 'space' && STARTS_OPERAND.has(tokens.peek().kind)) args.push(operand(tokens));
  if (!tokens.accept('|') && !['}}', ')'].includes(tokens.peek().kind)) tokens.unexpected('operand');
  return { offset, text: [head, ...args].map(({ text }) => text).join(' '), head, args };
}

function operand(tokens: Tokens): Operand {
  const parsed = term(tokens, tokens.next());
  if (tokens.ahead.kind !== 'field') return parsed;
  if (isLiteral(parsed)) tokens.fail(`unexpected . after term ${quote(parsed.text)}`);
  // Go places a chain of fields at its second link.
  parsed.offset = tokens.ahead.offset;
  while (tokens.ahead.kind === 'field') {
    const { text } = tokens.next();
    parsed.fields.push(text.slice(1));
    parsed.text += text;
  }
  return parsed;
}

function term(tokens: Tokens, { kind, text, offset }: Token): Operand {
  const located = { offset, text, fields: [] };
  const constant = (value: GoValue): Operand => ({ ...located, kind: 'constant', value });
  const unquoted = () => goUnquote(text) ?? tokens.fail('invalid syntax');
  switch (kind) {
    case '.':
    case 'field':
      return { ...located, kind: 'dot', fields: kind === '.' ? [] : [text.slice(1)] };
    case 'nil':
      return { ...located, kind };
    case '(': {
      const pipeline = parsePipeline(tokens, 'parenthesized pipeline', ')');
      return { ...located, offset: pipeline.offset, text: `(${pipeline.text})`, kind: 'pipeline', pipeline };
    }
    case 'variable':
      if (!tokens.variables.includes(text)) tokens.fail(`undefined variable "${text}"`);
      return { ...located, kind, name: text };
    case 'identifier':
      if (text === 'true' || text === 'false') return constant(text === 'true');
      if (!FUNCTIONS.has(text)) tokens.fail(`function "${text}" not defined`);
      return { ...located, kind: 'function', name: text };
    case 'string':
      return constant(unquoted());
    case 'character': {
      const [character, ...more] = unquoted();
      if (character === undefined || more.length > 0) tokens.fail(`malformed character constant: ${text}`);
      return constant(new GoNumber('int', character.codePointAt(0) ?? 0));
    }
    default:
      return constant(number(tokens, text));
  }
}

function number(tokens: Tokens, text: string): GoNumber {
  const [, sign, digits = ''] = /^([-+]?)(.*)/.exec(text.replaceAll('_', '')) ?? [];
  const magnitude = digits.replace(/^0(?=\d+$)/, '0o');
  if (digits === '' || Number.isNaN(Number(magnitude))) {
    tokens.fail(`${/[^\d.eE+-]$/.test(text) ? 'bad' : 'illegal'} number syntax: "${text}"`);
  }
  if (/^[\d.]*[.eE]/.test(digits)) return new GoNumber('float64', Number(`${sign}${digits}`));
  return new GoNumber('int', BigInt(magnitude) * (sign === '-' ? -1n : 1n));
}

function isLiteral({ kind, fields }: Operand): boolean {
  return fields.length === 0 && (kind === 'constant' || kind === 'dot' || kind === 'nil');
}
