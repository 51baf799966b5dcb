import type { Json } from '../../../fakes/values/json.ts';
import type { Path } from '../../../fakes/values/paths.ts';
import { jqTokens } from '../../edits/shell/jq-tokens.ts';
import { escapeRegExp } from '../../objects/reference.ts';
import { EXAMPLE_OF_TYPE, type FieldClue, FROM_JSON, type Wanted } from './clue.ts';

/** What is known of an expression: the field that it is, its constant value, or the field whose type it is. */
interface Known {
  path?: Path;
  value?: Json;
  typeOf?: Path;
}

/** The last step of a path that stands for the `{key, value}` pairs which `to_entries` makes of a map. */
const ENTRY = '\0';
const CLOSERS = [')', ']', '}', ';', 'then', 'elif', 'else', 'end'];
/** jq's functions that search text, each with the regular expression that its argument amounts to. */
const PATTERNS: [RegExp, (text: string) => string][] = [
  [/^(test|match|capture|g?sub)$/, (text) => text],
  [/^(startswith|ltrimstr)$/, (text) => `^${escapeRegExp(text)}`],
  [/^(endswith|rtrimstr)$/, (text) => `${escapeRegExp(text)}$`],
  [/^contains$/, escapeRegExp],
];
/** The functions whose output has the fields of their input. */
const KEEPS_SHAPE =
  /^(select|map|del|walk|objects|strings|values|tostring|ascii_downcase|with_entries|sort|unique)(_by)?$/;

/** The fields of its input that a jq program reads, and what it compares them with. It follows paths, and runs nothing. */
export function jqFields(program: string, args: Record<string, Json> = {}): FieldClue[] {
  const tokens = jqTokens(program);
  const variables = new Map(Object.entries(args).map(([name, value]): [string, Known] => [`$${name}`, { value }]));
  const clues: FieldClue[] = [];
  /** Where the body of each of the program's own functions starts. */
  const bodies = new Map<string, number>();
  let at = 0;
  const peek = (ahead = 0) => tokens[at + ahead]?.text ?? '';
  const skip = (text: string) => peek() === text && ++at > 0;
  const note = (path?: Path, wanted?: Wanted) => void (path && !path.includes(ENTRY) && clues.push({ path, wanted }));

  function pipeline(start?: Path): Known {
    let [input, last]: [Path | undefined, Known] = [start, {}];
    while (at < tokens.length && !CLOSERS.includes(peek())) {
      const operator = peek();
      if (skip('|')) input = last.path;
      else if (skip('def')) define();
      else if (skip('as')) {
        variables.set(tokens[at++]?.text ?? '', last);
        last = { path: input };
      } else if (skip('|=') || skip('=')) {
        term(operator === '|=' ? last.path : input);
        last = { path: input };
      } else if (skip('//')) last = fallback(last, term(input));
      else if (/^([=!]=|[<>]=?)$/.test(operator) && skip(operator)) last = compare(last, term(input), operator);
      else last = term(input);
    }
    return last;
  }

  function define(): void {
    const name = peek();
    while (at < tokens.length && !skip(':')) at += 1;
    const start = at;
    parts(undefined, ';');
    bodies.set(name, start);
  }

  /** Follows a function's body for one input. The function is hidden meanwhile, so that a recursion ends. */
  function enter(name: string, start: number, input?: Path): Known {
    const back = at;
    bodies.delete(name);
    at = start;
    const known = input ? pipeline(input) : {};
    at = back;
    bodies.set(name, start);
    return known;
  }

  /** `.a // []` shows what type the field has. */
  function fallback(first: Known, { value }: Known): Known {
    if (typeof value === 'number' || (typeof value === 'object' && value !== null)) note(first.path, { value });
    return first;
  }

  function compare(left: Known, right: Known, operator: string): Known {
    const [field, { value }] = left.value === undefined ? [left, right] : [right, left];
    const step = operator === '>' ? 1 : operator === '<' ? -1 : 0;
    if (value !== undefined && value !== null && value !== '')
      note(field.path, { value: typeof value === 'number' ? value + step : value });
    if (value === null && operator === '==') note(field.path, { value });
    const example = EXAMPLE_OF_TYPE.get(value);
    if (example !== undefined) note(field.typeOf, { value: example });
    return {};
  }

  /** The parts between a bracket or `if`, which has been read, and its closer. */
  function parts(input: Path | undefined, closer: string): Known[] {
    const found = [pipeline(input)];
    while (at < tokens.length && tokens[at++]?.text !== closer) found.push(pipeline(input));
    return found;
  }

  function term(input?: Path): Known {
    let known = primary(input);
    for (;;) {
      const isAdjacent = tokens[at]?.pos === tokens[at - 1]?.end;
      if (!isAdjacent || !/^[.[?]/.test(peek()) || peek() === '?//') break;
      if (!skip('?')) known = { path: step(known.path, input) };
    }
    if (peek() !== '=') note(known.path);
    return known;
  }

  /** Reads one `.key`, `."key"` or `[…]`. Any item of a list counts as its first. */
  function step(from: Path | undefined, input?: Path): Path | undefined {
    const { text = '', end } = tokens[at++] ?? {};
    const isQuoted = text === '.' && peek() === '"' && tokens[at]?.pos === end;
    if (text === '.' && !isQuoted) return from;
    const isEach = text === '[' && peek() === ']';
    const key = isQuoted ? primary(input).value : text === '[' ? parts(input, ']')[0]?.value : text.slice(1);
    if (from?.at(-1) === ENTRY) return isEach ? from : key === 'value' ? [...from.slice(0, -1), 'example'] : undefined;
    return (
      from && (typeof key === 'string' ? [...from, key] : isEach || typeof key === 'number' ? [...from, 0] : undefined)
    );
  }

  function primary(input?: Path): Known {
    if (peek().startsWith('.')) return { path: step(input, input) };
    const { text = '', pos = 0, end = 0 } = tokens[at++] ?? {};
    if (text === '"') return string(input, end);
    if (text === '@base64d') return { path: input };
    if (text === '(') return parts(input, ')')[0] ?? {};
    if (text === '[') {
      if (skip(']')) return { value: [] };
      const { path } = parts(input, ']')[0] ?? {};
      return { path: path?.at(-1) === 0 ? path.slice(0, -1) : undefined };
    }
    if (text === '{' && skip('}')) return { value: {} };
    if (text === '{' || text === 'if') {
      const [, ...rest] = parts(input, text === '{' ? '}' : 'end');
      return rest.find(({ path }) => path) ?? {};
    }
    if (/^\d/.test(text)) {
      while (/^\d/.test(peek())) at += 1;
      return { value: Number(program.slice(pos, tokens[at - 1]?.end)) };
    }
    if (/^(true|false|null)$/.test(text)) return { value: JSON.parse(text) as Json };
    return variables.get(text) ?? (/^[a-z]/i.test(text) && !/^(and|or)$/.test(text) ? call(text, input) : {});
  }

  function string(input: Path | undefined, start: number): Known {
    const isPlain = peek() === '"';
    while (skip('(')) parts(input, ')');
    const text = program.slice(start, tokens[at++]?.pos);
    return isPlain ? { value: text.replace(/\\(["\\/])/g, '$1') } : {};
  }

  function call(name: string, input?: Path): Known {
    const item = input && (input.at(-1) === ENTRY ? input : [...input, 0]);
    const entry = input && [...input, ENTRY];
    const isOnItems =
      /^(map|(sort|group|unique|min|max)_by)$/.test(name) || (/^(any|all)$/.test(name) && !/^\.\w*$/.test(peek(1)));
    let inner = isOnItems ? item : input;
    if (name === 'with_entries') inner = entry;
    if (name === 'map_values') inner = input && [...input, 'example'];
    const first = skip('(') ? pipeline(inner) : {};
    // The condition of `any(.items[]; …)` is about each item.
    if (skip(';')) parts(/^(any|all)$/.test(name) ? first.path : inner, ')');
    else if (tokens[at - 1]?.text !== name) skip(')');
    const body = bodies.get(name);
    if (body !== undefined) return enter(name, body, input);
    const { value } = first;
    const [, patternOf] = PATTERNS.find(([names]) => names.test(name)) ?? [];
    if (typeof value === 'string') {
      if (patternOf) note(input, { pattern: patternOf(value) });
      if (name === 'has' && peek(1) !== 'not') note(input && [...input, value]);
      if (name === 'index') note(item, { value });
      if (name === 'IN') note(input, { value });
    }
    if (name === 'fromjson') return { path: input && [...input, FROM_JSON] };
    if (name === 'type') return { typeOf: input };
    if (name === 'to_entries') return { path: entry };
    if (/^(first|last)$/.test(name)) return { path: first.path ?? item };
    return KEEPS_SHAPE.test(name) ? { path: input } : {};
  }

  let printed: Path | undefined;
  for (; at < tokens.length; at += 1) printed = pipeline([]).path;
  return clues.map((clue) => (clue.path === printed && !clue.wanted ? { ...clue, isPrinted: true } : clue));
}
