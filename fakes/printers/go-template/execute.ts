import { NotModelled } from '../../values/errors.ts';
import { sortedEntries } from '../../go/order.ts';
import { quote } from '../../go/quote.ts';
import { GoNumber, isMap, isNil, plain, show, type GoValue } from '../../go/value.ts';
import { kindOf } from '../go-compare.ts';
import { evaluate, fail, variable, type Held, type Scope } from './evaluate.ts';
import { isTrue } from './functions.ts';
import { MAIN, type Control, type Node, type Template } from './parse.ts';

const MAX_DEPTH = 500;
const MAX_COUNT = 1_000_000;

type Jump = 'break' | 'continue' | undefined;

/** Runs a template. What it wrote before a PrintError stays written, as in Go. */
export function execute(template: Template, data: GoValue, allowMissing: boolean, write: (text: string) => void): void {
  let depth = 0;
  invoke(MAIN, data);

  function invoke(name: string, value: GoValue): void {
    if (++depth > MAX_DEPTH) throw new NotModelled(`templates that call each other more than ${MAX_DEPTH} deep`);
    const { source, definitions } = template;
    const scope: Scope = { source, name, allowMissing, variables: [['$', { value }]], at: { offset: 0, text: '' } };
    block(scope, { value }, definitions.get(name) ?? []);
    depth--;
  }

  function block(scope: Scope, dot: Held, nodes: Node[]): Jump {
    for (const node of nodes) {
      const jump = step(scope, dot, node);
      if (jump) return jump;
    }
    return undefined;
  }

  function step(scope: Scope, dot: Held, node: Node): Jump {
    switch (node.kind) {
      case 'break':
      case 'continue':
        return node.kind;
      case 'text':
        return void write(node.text);
      case 'print': {
        const value = evaluate(scope, dot, node.pipeline);
        return node.pipeline.variables.length > 0 ? undefined : void write(isNil(value) ? '<no value>' : show(value));
      }
      case 'template':
        scope.at = node;
        if (!template.definitions.has(node.name)) fail(scope, `template ${quote(node.name)} not defined`);
        return void invoke(node.name, node.pipeline && evaluate(scope, dot, node.pipeline));
      default: {
        const outer = scope.variables.length;
        const jump = control(scope, dot, node, evaluate(scope, dot, node.pipeline));
        scope.variables.length = outer;
        return jump;
      }
    }
  }

  function control(scope: Scope, dot: Held, { kind, pipeline, body, otherwise }: Control, value: GoValue): Jump {
    if (kind !== 'range') {
      return isTrue(value) ? block(scope, kind === 'with' ? { value } : dot, body) : block(scope, dot, otherwise);
    }
    const rounds = roundsOf(scope, value, pipeline.variables.length);
    const declared = scope.variables.length;
    for (const [key, element] of rounds) {
      const held = [{ value: key }, element].slice(2 - pipeline.variables.length);
      pipeline.variables.forEach((name, i) => (variable(scope, name)[1] = held[i] ?? element));
      const jump = block(scope, element, body);
      scope.variables.length = declared;
      if (jump === 'break') break;
    }
    return rounds.length === 0 ? block(scope, dot, otherwise) : undefined;
  }
}

function roundsOf(scope: Scope, value: GoValue, variables: number): [key: GoValue, element: Held][] {
  if (isNil(value)) return [];
  if (Array.isArray(value)) return value.map((item, i) => [new GoNumber('int', i), { value: item, isElement: true }]);
  if (isMap(value)) return sortedEntries(value).map(([key, item]) => [key, { value: item, isElement: true }]);
  if (kindOf(value) !== 'integer') fail(scope, `range can't iterate over ${show(value)}`);
  if (variables > 1) fail(scope, `can't use ${show(value)} to iterate over more than one variable`);
  const length = Number(plain(value));
  if (length > MAX_COUNT) throw new NotModelled(`a template that counts past ${MAX_COUNT}`);
  return Array.from({ length }, (_, i) => [i, { value: value instanceof GoNumber ? new GoNumber(value.type, i) : i }]);
}
