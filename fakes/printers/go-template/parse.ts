import { goUnquote, quote } from '../../go/quote.ts';
import { parsePipeline, type Located, type Pipeline } from './parse-pipeline.ts';
import { Tokens } from './tokens.ts';

export type Control = { kind: 'if' | 'with' | 'range'; pipeline: Pipeline; body: Node[]; otherwise: Node[] };

export type Node =
  | Control
  | { kind: 'text'; text: string }
  | { kind: 'print'; pipeline: Pipeline }
  | { kind: 'break' | 'continue' }
  | (Located & { kind: 'template'; name: string; pipeline: Pipeline | undefined });

export interface Template {
  source: string;
  /** The whole template is the one named MAIN. */
  definitions: Map<string, Node[]>;
}

export const MAIN = 'output';

/** Go's text/template. Throws a PrintError. */
export function parseTemplate(source: string): Template {
  const tokens = new Tokens(source);
  const definitions = new Map<string, Node[]>();
  define(MAIN, list({ isTop: true, inRange: false }).nodes);
  return { source, definitions };

  function define(name: string, nodes: Node[]): void {
    const isBlank = (body: Node[]) => body.every((node) => node.kind === 'text' && node.text.trim() === '');
    if (isBlank(definitions.get(name) ?? [])) definitions.set(name, nodes);
    else if (!isBlank(nodes)) tokens.fail(`template: multiple definition of template ${quote(name)}`);
  }

  /** Reads up to `{{end}}`, or as far as the `else` of an `{{else ...}}`. */
  function list({ isTop = false, inRange = false }): { nodes: Node[]; ending: string } {
    const nodes: Node[] = [];
    for (;;) {
      const { kind, text } = tokens.next();
      if (kind === 'error') tokens.fail(text);
      if (kind === 'EOF') return isTop ? { nodes, ending: kind } : tokens.fail('unexpected EOF');
      const keyword = kind === 'text' ? kind : tokens.peek().kind;
      if (keyword === 'end' || keyword === 'else') {
        tokens.next();
        if (keyword === 'end') tokens.expect('}}', 'end');
        return isTop ? tokens.fail(`unexpected {{${keyword}}}`) : { nodes, ending: keyword };
      }
      if (keyword === 'define' && isTop) definition();
      else nodes.push(kind === 'text' ? { kind, text } : action(keyword, inRange));
    }
  }

  function action(kind: string, inRange: boolean): Node {
    switch (kind) {
      case 'if':
      case 'with':
      case 'range':
        return control(kind, inRange);
      case 'break':
      case 'continue':
        tokens.next();
        tokens.expect('}}', `{{${kind}}}`);
        return inRange ? { kind } : tokens.fail(`{{${kind}}} outside {{range}}`);
      case 'template':
      case 'block': {
        const { name, offset } = named(`${kind} clause`);
        const pipeline =
          kind === 'template' && tokens.accept('}}') ? undefined : parsePipeline(tokens, `${kind} clause`);
        if (kind === 'block') defineBody(name, 'block clause');
        const text = `{{template ${quote(name)}${pipeline ? ` ${pipeline.text}` : ''}}}`;
        return { kind: 'template', name, pipeline, offset, text };
      }
      default:
        return { kind: 'print', pipeline: parsePipeline(tokens, 'command') };
    }
  }

  function control(kind: Control['kind'], inRange: boolean): Control {
    const outer = tokens.variables.length;
    tokens.next();
    const pipeline = parsePipeline(tokens, kind);
    const { nodes: body, ending } = list({ inRange: inRange || kind === 'range' });
    const otherwise = ending === 'else' ? alternative(kind, inRange) : [];
    tokens.variables.length = outer;
    return { kind, pipeline, body, otherwise };
  }

  function alternative(kind: Control['kind'], inRange: boolean): Node[] {
    if (kind !== 'range' && tokens.peek().kind === kind) return [control(kind, inRange)];
    tokens.expect('}}', ['if', 'with'].includes(tokens.peek().kind) ? 'input' : 'else');
    const { nodes, ending } = list({ inRange });
    return ending === 'end' ? nodes : tokens.fail('expected end; found {{else}}');
  }

  function definition(): void {
    const { name } = named('define clause');
    tokens.expect('}}', 'define clause');
    defineBody(name, 'define clause');
  }

  function named(context: string): { name: string; offset: number } {
    tokens.next();
    const { text, offset } = tokens.expect('string', context);
    return { name: goUnquote(text) ?? tokens.fail('invalid syntax'), offset };
  }

  function defineBody(name: string, context: string): void {
    const outer = tokens.variables;
    tokens.variables = ['$'];
    const { nodes, ending } = list({});
    if (ending !== 'end') tokens.fail(`unexpected {{else}} in ${context}`);
    tokens.variables = outer;
    define(name, nodes);
  }
}
