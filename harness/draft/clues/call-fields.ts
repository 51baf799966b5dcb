import { at, isObject } from '../../../fakes/values/json.ts';
import { pointerKeys } from '../../../fakes/values/paths.ts';
import type { Call } from '../../attempt/calls/call.ts';
import type { FieldClue } from './clue.ts';
import { goTemplateFields, jsonPathFields } from './template-fields.ts';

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
      : goTemplateFields(template);
  return [...printed, ...patchedFields(call), ...awaitedFields(call)];
}

function patchedFields({ verb, payload }: Call): FieldClue[] {
  const operations = verb === 'patch' && Array.isArray(payload) ? payload.filter(isObject) : [];
  return operations.flatMap((operation): FieldClue[] => {
    const pointer = at(operation, 'from') ?? at(operation, 'path');
    if (typeof pointer !== 'string') return [];
    const path = pointerKeys(pointer).map((key) => (/^(\d+|-)$/.test(key) ? 0 : key));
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
