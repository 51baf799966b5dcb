import { isObject, type Json, type KubeObject } from '../../fakes/values/json.ts';
import { dottedPath, type Path, valueAt } from '../../fakes/values/paths.ts';
import { groupOf, objectName, type TypeNames } from '../objects/reference.ts';

/** jsonpath-plus gives other characters a meaning, even in quotes. */
const PLAIN_KEY = /^\w[\w./ -]*$/;

/** Knows which fields at, above or under a path differ from one run to the next. */
export interface VaryingFields {
  along(object: KubeObject, path: Path): { pattern?: RegExp }[];
}

/** How a case names an object. The kind is enough unless it would resolve to another API group. */
export function referenceTo(object: KubeObject, types: TypeNames): string {
  const [{ kind }, group] = [object, groupOf(object)];
  return objectName({ ...object, kind: types.resolve(kind)?.group === group ? kind : `${kind}.${group}` });
}

/** An entry of `expect.objects`: the object has these fields as it does now. An undefined object must be absent. */
export function objectCheck(object: KubeObject | undefined, fields: { path: Path }[], varying?: VaryingFields) {
  if (object === undefined) return 'absent';
  const deletion = object.metadata.deletionTimestamp ? [{ path: ['metadata', 'deletionTimestamp'] }] : [];
  const checks = [...deletion, ...fields].map(({ path }) => fieldCheck(object, path, varying));
  return checks.length > 0 ? Object.fromEntries(checks) : 'present';
}

/** A JSONPath, and a test that the object passes there. For a key that JSONPath cannot spell, its parent is used. */
export function fieldCheck(object: KubeObject, fullPath: Path, varying?: VaryingFields): [string, Json] {
  const oddKey = fullPath.findIndex((key) => typeof key === 'string' && !PLAIN_KEY.test(key));
  const path = oddKey < 0 ? fullPath : fullPath.slice(0, oddKey);
  const [jsonPath, value] = [`$.${dottedPath(path)}`, valueAt(object, path)];
  if (value === undefined) return [jsonPath, { absent: true }];
  if (path.at(-1) === 'deletionTimestamp') return [jsonPath, { present: true }];
  const [variation] = varying?.along(object, path) ?? [];
  if (variation === undefined) return [jsonPath, isObject(value) ? { equals: value } : value];
  if (Array.isArray(value)) return [`${jsonPath}.length`, value.length];
  const { pattern } = variation;
  return [jsonPath, typeof value === 'string' && pattern ? { matches: pattern.source } : { present: true }];
}
