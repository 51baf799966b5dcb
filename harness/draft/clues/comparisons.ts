import type { Json } from '../../../fakes/values/json.ts';
import { escapeRegExp } from '../../objects/reference.ts';
import type { FieldClue, Wanted } from './clue.ts';
import { jqFields } from './jq-fields.ts';
import { type Recording, UNKNOWN } from './recorders.ts';

/** Some text that a script had in hand, and what it compared that with. */
export interface Comparison {
  operand: string;
  wanted: Wanted;
}

export function comparisonsOf({ tool, input, words }: Recording): Comparison[] {
  if (tool === 'test')
    return words.flatMap((operator, i) => tested(words[i - 1] ?? '', operator, words[i + 1] ?? UNKNOWN));
  return patternsOf(tool, words)
    .filter((pattern) => /\w/.test(pattern))
    .map((pattern) => ({ operand: input, wanted: { pattern } }));
}

function tested(left: string, operator: string, right: string): Comparison[] {
  if (right === UNKNOWN || !/\w/.test(right)) return [];
  if (operator === '=~') return [{ operand: left, wanted: { pattern: right } }];
  if (/^-(eq|ne|[lg][te])$/.test(operator) && /^\d+$/.test(right)) {
    const other = Number(right) + (/lt|ge/.test(operator) ? -1 : 1);
    return [right, String(other)].map((value) => ({ operand: left, wanted: { value } }));
  }
  if (!/^[=!]?=$/.test(operator)) return [];
  const pattern = `^${right.split('*').map(escapeRegExp).join('.*')}$`;
  return [{ operand: left, wanted: right.includes('*') ? { pattern } : { value: right } }];
}

function patternsOf(tool: string, words: string[]): string[] {
  const operands = words.filter(
    (word, i) => !word.startsWith('-') && !/^-[ABCmFv]$/.test(tool === 'awk' ? (words[i - 1] ?? '') : ''),
  );
  const [first = ''] = words.includes('--') ? words.slice(words.indexOf('--') + 1) : operands;
  const has = (flag: string) => words.some((word) => new RegExp(`^-[a-zA-Z]*${flag}`).test(word));
  if (tool === 'awk')
    return [...first.matchAll(/(?:^|~|&&)\s*\/((?:\\.|[^/])+)\/|==\s*"([^"]+)"/g)].map(
      ([, pattern, text = '']) => pattern ?? `^${escapeRegExp(text)}$`,
    );
  if (tool !== 'grep' || has('v')) return [];
  const pattern = has('F') ? escapeRegExp(first) : first;
  return [has('x') ? `^${pattern}$` : pattern];
}

/** The fields that one run of jq read from its input. */
export function fieldsOfJq({ words }: Recording): FieldClue[] {
  const args: Record<string, Json> = {};
  const rest = [...words];
  const operands: string[] = [];
  for (let word; (word = rest.shift()) !== undefined;) {
    if (/^(-[a-z]*[nf][a-z]*|--null-input|--from-file)$/.test(word)) return [];
    if (/^--(arg|argjson|slurpfile|rawfile)$/.test(word)) {
      const [name = '', value = ''] = rest.splice(0, 2);
      if (word === '--arg' && value !== UNKNOWN) args[name] = value;
    } else if (!word.startsWith('-')) operands.push(word);
  }
  return jqFields(operands[0] ?? '', args);
}
