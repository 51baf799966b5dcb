import type { Span } from './syntax.ts';

const TOKEN = /#.*|\?\/\/|\/\/=?|[=!<>|+*/%-]=|[.$@]?[a-zA-Z_]\w*|\S/g;
const STRING_PART = /(?:\\[^(]|[^"\\])*(?:"|\\\(|\\?$)/y;

export interface Token extends Span {
  text: string;
}

/** The tokens of a jq program, without its comments. A string's text is left out, and its `\(…)` are parentheses. */
export function jqTokens(program: string): Token[] {
  const tokens: Token[] = [];
  const isInterpolation: boolean[] = [];
  let at = 0;

  function next(pattern: RegExp): Token | undefined {
    pattern.lastIndex = at;
    const match = pattern.exec(program);
    if (match === null) return undefined;
    at = pattern.lastIndex;
    return { text: match[0], pos: match.index, end: at };
  }

  for (let token = next(TOKEN); token; token = next(TOKEN)) {
    if (!token.text.startsWith('#')) tokens.push(token);
    if (token.text === '(') isInterpolation.push(false);
    const isStringNext = token.text === '"' || (token.text === ')' && isInterpolation.pop());
    if (isStringNext && next(STRING_PART)?.text.endsWith('(')) {
      isInterpolation.push(true);
      tokens.push({ text: '(', pos: at - 1, end: at });
    } else if (isStringNext) {
      tokens.push({ text: '"', pos: at - 1, end: at });
    }
  }
  return tokens;
}
