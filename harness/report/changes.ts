import { stringifyJson } from '../../fakes/encoding/json.ts';
import { dottedPath } from '../../fakes/values/paths.ts';
import type { Change, FieldChange } from '../objects/compare.ts';
import { objectName } from '../objects/reference.ts';
import { clip } from '../../fakes/values/text.ts';

export const SIGNS = { created: '+', deleted: '-', changed: '~' };

/** The difference between two clusters, a line for each object and field. */
export function changeLines(changes: Change[]): string[] {
  return changes.flatMap(({ change, object, fields }) => [
    `${SIGNS[change]} ${objectName(object)}`,
    ...fields.map((field) => `    ${fieldLine(field)}`),
  ]);
}

function fieldLine({ path, before, after }: FieldChange): string {
  // Comparisons give every deletion the same made-up time.
  if (dottedPath(path) === 'metadata.deletionTimestamp') return `${signOf({ before, after })} ${dottedPath(path)}`;
  const values = [before, after].filter((value) => value !== undefined).map((value) => clip(stringifyJson(value), 160));
  return `${signOf({ before, after })} ${dottedPath(path)} ${values.join(' -> ')}`;
}

export function signOf({ before, after }: Omit<FieldChange, 'path'>): string {
  return SIGNS[before === undefined ? 'created' : after === undefined ? 'deleted' : 'changed'];
}
