import { at, isObject } from '../../../fakes/values/json.ts';
import type { Path } from '../../../fakes/values/paths.ts';
import type { Call } from '../../attempt/calls/call.ts';
import type { FieldClue } from './clue.ts';

const STEP = /\.((?:\\.|[^.[\s\\])+)|\[['"]([^\]]*)['"]\]|\[\?\(@(\S+?)\s*(?:==\s*['"]?(.*?)['"]?)?\)\]|\[[^\]]*\]/g;

/** The value of `-o`, as in `jsonpath={.spec}`. */
export function outputOf({ args }: Call): string {
  const formats = args.map((arg, i) => {
    const [flag, template, attached] = /^(?:-o|--output|(--template))=?(.*)$/s.exec(arg) ?? [];
    return flag ? (template ? 'go-template=' : '') + (attached || (args[i + 1] ?? '')) : '';
  });
  return formats.findLast((format) => format.includes('=')) ?? formats.findLast(Boolean) ?? '';
}

/** The fields that a call prints, waits for, or needs in order to apply its JSON patch. */
export function callFields(call: Call): FieldClue[] {
  const [, format = '', template = ''] = /^([^=]*)=(.*)$/s.exec(outputOf(call)) ?? [];
  const printed = format.startsWith('jsonpath')
    ? jsonPathFields(template)
    : format === 'custom-columns'
      ? template.split(',').flatMap((column) => jsonPathFields(`{${column.replace(/^.*?:\.?/, '.')}}`))
      : templateFields(template);
  return [...printed, ...patchedFields(call), ...awaitedFields(call)];
}

function jsonPathFields(template: string): FieldClue[] {
  const clues: FieldClue[] = [];
  const ranges: Path[] = [];
  function follow(expression: string, from: Path): Path {
    const path = [...from];
    for (const [, key, quoted, filter, value] of expression.matchAll(STEP)) {
      const name = (key ?? quoted)?.replaceAll('\\', '');
      path.push(name === '*' ? 'example' : (name ?? 0));
      if (filter) clues.push({ path: follow(filter, path), wanted: value === undefined ? undefined : { value } });
    }
    return path;
  }
  for (const [, action = ''] of template.matchAll(/\{\s*([^"}][^}]*?)\s*\}/g)) {
    if (action === 'end') ranges.pop();
    else if (action.startsWith('range ')) ranges.push(follow(action.slice(6), ranges.at(-1) ?? []));
    else clues.push({ path: follow(action, ranges.at(-1) ?? []) });
  }
  return clues;
}

function templateFields(template: string): FieldClue[] {
  const clues: FieldClue[] = [];
  const dots: Path[] = [];
  for (const [, action = ''] of template.matchAll(/\{\{-?\s*(.*?)\s*-?\}\}/gs)) {
    const dot = dots.at(-1) ?? [];
    const fields = action.matchAll(/(?:\b(index|eq|ne) +)?(?<![^\s(])((?:\.\w+)+)(?: +"([^"]*)")?/g);
    const own = [...fields].map(([, name, chain = '', text]): FieldClue => {
      const path = [...dot, ...chain.split('.').slice(1)];
      if (name === undefined || text === undefined) return { path };
      return name === 'index' ? { path: [...path, text] } : { path, wanted: { value: text } };
    });
    const [keyword] = action.split(' ');
    if (keyword === 'end') dots.pop();
    else if (keyword === 'range') dots.push([...(own[0]?.path ?? dot), 0]);
    else if (keyword === 'with' || keyword === 'if') dots.push(keyword === 'if' ? dot : (own[0]?.path ?? dot));
    if (keyword !== 'range') clues.push(...own);
  }
  return clues;
}

function patchedFields({ verb, payload }: Call): FieldClue[] {
  const operations = verb === 'patch' && Array.isArray(payload) ? payload.filter(isObject) : [];
  return operations.flatMap((operation): FieldClue[] => {
    const pointer = at(operation, 'from') ?? at(operation, 'path');
    if (typeof pointer !== 'string') return [];
    const keys = pointer
      .split('/')
      .slice(1)
      .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    const path = keys.map((key) => (/^(\d+|-)$/.test(key) ? 0 : key));
    if (operation.op === 'add') return [{ path: path.slice(0, -1), wanted: { value: path.at(-1) === 0 ? [] : {} } }];
    return [{ path, wanted: operation.op === 'test' ? { value: operation.value ?? null } : undefined }];
  });
}

function awaitedFields({ verb, args }: Call): FieldClue[] {
  const line = verb === 'wait' ? args.join(' ') : '';
  const [, type, status = 'True'] = /--for[= ]condition=(\w+)(?:=(\w+))?/.exec(line) ?? [];
  const [, template = '', value = ''] = /--for[= ]jsonpath=(\{.*?\})=(\S+)/.exec(line) ?? [];
  const condition = type === undefined ? [] : Object.entries({ type, status });
  return [
    ...condition.map(([key, value]) => ({ path: ['status', 'conditions', 0, key], wanted: { value } })),
    ...jsonPathFields(template).map(({ path, wanted = { value } }) => ({ path, wanted })),
  ];
}
