import { describeRune } from '../../go/quote.ts';

export interface Token {
  /** For a keyword or a punctuation mark, the text itself. */
  kind: string;
  text: string;
  offset: number;
}

const KEYWORDS = new Set('block break continue define else end if nil range template with'.split(' '));
const TERMINATOR = /^(?:[ \t\r\n.,|:()]|\}\}|$)/;

/** What may stand inside an action, tried in order. A kind with a space in it is the message of an error. */
const TOKENS: [RegExp, string][] = [
  [/[ \t\r\n]+-\}\}[ \t\r\n]*|\}\}/y, '}}'],
  [/[ \t\r\n]+/y, 'space'],
  [/:=|[=|(),]/y, 'mark'],
  [/:/y, 'expected :='],
  [/"(?:[^"\\\n]|\\.)*"|`[^`]*`/y, 'string'],
  [/"/y, 'unterminated quoted string'],
  [/`/y, 'unterminated raw quoted string'],
  [/'(?:[^'\\\n]|\\.)*'/y, 'character'],
  [/'/y, 'unterminated character constant'],
  [/\$[\p{L}\p{Nd}_]*/uy, 'variable'],
  [/(?=[-+\d]|\.\d)[-+]?(?:0[xX][\da-fA-F_]*|0[oObB][\d_]*|[\d_]*(?:\.[\d_]*)?(?:[eE][-+]?[\d_]*)?)\w?/y, 'number'],
  [/\.[\p{L}\p{Nd}_]*/uy, 'field'],
  [/[\p{L}_][\p{L}\p{Nd}_]*/uy, 'identifier'],
  [/[!-~]/y, 'mark'],
  [/$/y, 'unclosed action'],
];

/** The tokens of a text/template, which end with `EOF` or with an `error`. */
export function lex(source: string): Token[] {
  const tokens: Token[] = [];
  let offset = 0;
  const push = (kind: string, text: string) => tokens.push({ kind, text, offset });
  while (offset < source.length) {
    const open = source.indexOf('{{', offset);
    const end = open === -1 ? source.length : open;
    const trims = /^\{\{-[ \t\r\n]/.test(source.slice(end, end + 4));
    const text = source.slice(offset, end);
    push('text', trims ? text.replace(/[ \t\r\n]+$/, '') : text);
    offset = end;
    if (open === -1) break;
    const start = open + (trims ? 4 : 2);
    const problem = source.startsWith('/*', start) ? comment(start) : action(start);
    if (problem !== undefined) return [...tokens, { kind: 'error', text: problem, offset }];
  }
  push('EOF', '');
  return tokens;

  function comment(start: number): string | undefined {
    const end = source.indexOf('*/', start + 2);
    if (end === -1) return 'unclosed comment';
    const close = /^(?:[ \t\r\n]-\}\}[ \t\r\n]*|\}\})/.exec(source.slice(end + 2));
    if (close === null) return 'comment ends before closing delimiter';
    offset = end + 2 + close[0].length;
    return undefined;
  }

  function action(start: number): string | undefined {
    push('{{', '{{');
    offset = start;
    for (let depth = 0; ;) {
      const [kind, text] = tokenAt(source, offset);
      if (kind.includes(' ')) return kind;
      const after = source.slice(offset + text.length, offset + text.length + 2);
      const isWord = kind === 'variable' || kind === 'field' || kind === 'identifier';
      if (isWord && !TERMINATOR.test(after)) return `bad character ${describeRune(after)}`;
      depth += text === '(' ? 1 : text === ')' ? -1 : 0;
      if (depth < 0) return 'unexpected right paren';
      if (kind === '}}' && depth > 0) return 'unclosed left paren';
      push(kind === 'mark' || text === '.' || KEYWORDS.has(text) ? text : kind, kind === '}}' ? kind : text);
      offset += text.length;
      if (kind === '}}') return undefined;
    }
  }
}

function tokenAt(source: string, offset: number): [kind: string, text: string] {
  for (const [pattern, kind] of TOKENS) {
    pattern.lastIndex = offset;
    const match = pattern.exec(source);
    if (match) return [kind, match[0]];
  }
  return [`unrecognized character in action: ${describeRune(source.slice(offset))}`, ''];
}
