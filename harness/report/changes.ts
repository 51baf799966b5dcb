import { stringifyJson } from '../../fakes/encoding/json.ts';
import { type Change, dottedPath, type FieldChange } from '../attempt/compare.ts';
import { objectName } from '../attempt/reference.ts';
import { clip } from './plain-text.ts';

const SIGNS = { created: '+', deleted: '-', changed: '~' };

/** The difference between two clusters, a line for each object and field. */
export function changeLines(changes: Change[]): string[] {
  return changes.flatMap(({ change, object, fields }) => [
    `${SIGNS[change]} ${objectName(object)}`,
    ...fields.map((field) => `    ${fieldLine(field)}`),
  ]);
}

export function fieldLine({ path, before, after }: FieldChange): string {
  const sign = SIGNS[before === undefined ? 'created' : after === undefined ? 'deleted' : 'changed'];
  const values = [before, after].filter((value) => value !== undefined).map((value) => clip(stringifyJson(value), 160));
  return `${sign} ${dottedPath(path)} ${values.join(' -> ')}`;
}
