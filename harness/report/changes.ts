import { stringifyJson } from '../../fakes/encoding/json.ts';
import { type Change, dottedPath, type FieldChange } from '../attempt/compare.ts';
import { objectName } from '../attempt/reference.ts';
import { clip } from './plain-text.ts';

export const SIGNS = { created: '+', deleted: '-', changed: '~' };

/** The difference between two clusters, a line for each object and field. */
export function changeLines(changes: Change[]): string[] {
  return changes.flatMap(({ change, object, fields }) => [
    `${SIGNS[change]} ${objectName(object)}`,
    ...fields.map((field) => `    ${fieldLine(field)}`),
  ]);
}

function fieldLine({ path, before, after }: FieldChange): string {
  const values = [before, after].filter((value) => value !== undefined).map((value) => clip(stringifyJson(value), 160));
  return `${signOf({ before, after })} ${dottedPath(path)} ${values.join(' -> ')}`;
}

export function signOf({ before, after }: Omit<FieldChange, 'path'>): string {
  return SIGNS[before === undefined ? 'created' : after === undefined ? 'deleted' : 'changed'];
}
