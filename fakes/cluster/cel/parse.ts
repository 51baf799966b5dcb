import type { Json } from '../../values/json.ts';

/** Operators, functions and methods are all calls; a method's receiver is its first argument. */
export type Expression = { literal: Json } | { variable: string } | { call: string; args: Expression[] };

/** The rule uses more of CEL than is modelled. */
export class Unsupported extends Error {}

const TOKEN = /r?'[^'\\]*(?:\\.[^'\\]*)*'|r?"[^"\\]*(?:\\.[^"\\]*)*"|\d+\.\d+|\w+|&&|\|\||[=!<>]=|\S/g;
const LEVELS = [['||'], ['&&'], ['==', '!=', '<', '<=', '>', '>=', 'in'], ['+', '-'], ['*', '%']];
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\\': '\\', "'": "'", '"': '"' };

export function parse(rule: string): Expression {
  const tokens = [...(rule.match(TOKEN) ?? [])];
  const take = (token: string) => tokens[0] === token && tokens.shift() !== undefined;
  const expect = (token: string) => take(token) || unsupported();

  function conditional(): Expression {
    const condition = binary(0);
    if (!take('?')) return condition;
    const chosen = binary(0);
    expect(':');
    return { call: '?:', args: [condition, chosen, conditional()] };
  }

  function binary(level: number): Expression {
    const operators = LEVELS[level];
    if (!operators) return take('!') ? { call: '!', args: [binary(level)] } : member();
    let left = binary(level + 1);
    while (operators.includes(tokens[0] ?? '')) left = { call: tokens.shift()!, args: [left, binary(level + 1)] };
    return left;
  }

  function member(): Expression {
    let target = primary();
    for (;;) {
      if (take('[')) target = { call: '.', args: [target, ...list(']')] };
      else if (!take('.')) return target;
      else {
        const name = /^[a-zA-Z_]\w*$/.exec(tokens.shift() ?? '')?.[0] ?? unsupported();
        target = take('(')
          ? { call: name, args: [target, ...list(')')] }
          : { call: '.', args: [target, { literal: unescapeName(name) }] };
      }
    }
  }

  function primary(): Expression {
    if (take('[')) return { call: '[]', args: list(']') };
    if (take('(')) return list(')')[0] ?? unsupported();
    if (take('-')) return { call: '-', args: [{ literal: 0 }, member()] };
    const token = tokens.shift() ?? '';
    if (/^(true|false|null|(0|[1-9]\d{0,14})(\.\d+)?)$/.test(token)) return { literal: JSON.parse(token) as Json };
    if (/^r['"]/.test(token)) return { literal: token.slice(2, -1) };
    if (/^['"]./.test(token))
      return { literal: token.slice(1, -1).replace(/\\(.)/g, (_, sign: string) => ESCAPES[sign] ?? unsupported()) };
    if (!/^[a-zA-Z_]/.test(token)) unsupported();
    return take('(') ? { call: token, args: list(')') } : { variable: token };
  }

  function list(end: string): Expression[] {
    const items: Expression[] = [];
    while (!take(end)) {
      if (items.length > 0) expect(',');
      items.push(conditional());
    }
    return items;
  }

  const expression = conditional();
  return tokens.length === 0 ? expression : unsupported();
}

export function unsupported(): never {
  throw new Unsupported();
}

/** Kubernetes spells a field such as `namespace` or `a-b` as `__namespace__` or `a__dash__b`. */
function unescapeName(name: string): string {
  const signs: Record<string, string> = { dash: '-', dot: '.', slash: '/', underscores: '__' };
  return name.replace(/__([a-z]+)__/g, (_, word: string) => (Object.hasOwn(signs, word) ? signs[word]! : word));
}
