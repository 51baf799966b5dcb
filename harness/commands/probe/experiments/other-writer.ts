import { at, entries, equal, isObject, type Json, type KubeObject } from '../../../../fakes/values/json.ts';
import { type Path, valueAt, withValue } from '../../../../fakes/values/paths.ts';
import { comparable, compareValues } from '../../../objects/compare.ts';
import { findStamp } from '../../../objects/stamp.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { fieldsUnder } from '../sample/fields.ts';
import { startsWith } from '../clean-run/varying-values.ts';
import { admits, findObject } from '../../../state/edit.ts';

const NEW_KEY = 'otherWriter';
/** Also fit for a label, and valid base64. */
const NEW_TEXT = 'racer000';
const NOT_CONTENT = ['apiVersion', 'kind', 'metadata', 'status'];

export interface Edit {
  path: Path;
  value: Json;
  isNew: boolean;
}

/** A new key in every map, and a new value for every field, that no write of the clean run changes. */
export function editsOf(object: KubeObject, { attempt, state, subject }: CleanRun): Edit[] {
  const accesses = attempt.calls.flatMap((call) => call.accesses).filter(({ objects }) => findObject(objects, object));
  const stored = findObject(attempt.before, object);
  if (!stored || accesses.some(({ action }) => action === 'delete')) return [];
  const start = comparable(stored);
  const versions = accesses.flatMap(({ action, objects }) => (action === 'write' ? objects.map(comparable) : []));
  const changed = versions.flatMap((version) => compareValues(start, version));
  const isStamp = subject.stamp && findStamp([object], subject.stamp);
  const roots = [
    ['metadata', 'labels'],
    ['metadata', 'annotations'],
    ...entries(start).flatMap(([key]) => (NOT_CONTENT.includes(key) ? [] : [[key]])),
  ];

  const edits = roots
    .flatMap((root) => fieldsUnder(start, root))
    .flatMap(({ path, value }): Edit[] => {
      if (changed.some((field) => startsWith(path, field.path)) || (isStamp && equal(path, ['data', 'version'])))
        return [];
      if (isObject(value)) {
        const isKept = versions.every((version) => isObject(valueAt(version, path)));
        const siblings = entries(value).map(([, sibling]) => sibling);
        // In a map of maps, such as one of node groups, only another map makes sense.
        const added = siblings.every(isObject) ? (siblings[0] ?? NEW_TEXT) : NEW_TEXT;
        return isKept && at(value, NEW_KEY) === undefined
          ? [{ path: [...path, NEW_KEY], value: added, isNew: true }]
          : [];
      }
      // Its name is what makes an item of a list the same item.
      const isMergeKey = path.at(-1) === 'name' && typeof path.at(-2) === 'number';
      const other = isMergeKey ? undefined : anotherValue(value);
      return other === undefined ? [] : [{ path, value: other, isNew: false }];
    });
  const admitted: Edit[] = [];
  for (const edit of edits)
    if (admits(state, object, (current) => edited(current, [...admitted, edit]))) admitted.push(edit);
  return admitted;
}

function anotherValue(value: Json | undefined): Json | undefined {
  if (typeof value === 'string') return value.endsWith('=') ? NEW_TEXT : value + NEW_TEXT;
  return typeof value === 'number' ? value + 1 : typeof value === 'boolean' ? !value : undefined;
}

export function edited(object: KubeObject, edits: Edit[]): KubeObject {
  return edits.reduce((result, { path, value }) => withValue(result, path, value), object);
}

/** The edit in a JSON patch. */
export function operation({ path, value, isNew }: Edit): Json {
  const pointer = path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  return { op: isNew ? 'add' : 'replace', path: pointer, value };
}
