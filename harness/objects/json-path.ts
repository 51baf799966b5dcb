import { JSONPath } from 'jsonpath-plus';
import { InputError } from '../../fakes/values/errors.ts';
import type { Json } from '../../fakes/values/json.ts';

export interface Located {
  value: Json;
  keys: string[];
}

/** What a JSONPath from a case file finds, and where. */
export function locateAll(json: Json, path: string): Located[] {
  if (path === '$') return [{ value: json, keys: [] }];
  try {
    const found = JSONPath<{ value?: Json; pointer: string }[] | undefined>({
      path,
      json: json as object,
      resultType: 'all',
      eval: 'safe',
    });
    return (found ?? []).flatMap(({ value, pointer }) =>
      value === undefined ? [] : [{ value, keys: keysOf(pointer) }],
    );
  } catch (error) {
    throw new InputError(`${path} cannot be evaluated: ${(error as Error).message}`);
  }
}

function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}
