import { fromSecret, RELEASE_SECRET_TYPE } from '../../../fakes/helm/engine/release.ts';
import { at, entries, isObject, type Json, type KubeObject } from '../../../fakes/values/json.ts';
import { objectAt, type Path } from '../../../fakes/values/paths.ts';
import { UNKNOWN } from '../../../fakes/values/unknown.ts';
import { REDACTED_ANNOTATION } from '../../attempt/secret-watch.ts';
import { escapeRegExp } from '../../objects/reference.ts';
import { REDACTED_TEXT, REDACTED_VALUE } from '../snapshot.ts';
import { AMOUNT, mayHoldCredential } from './credentials.ts';

export type Scalar = Exclude<Json, object>;

export const GIVE_THE_VALUE = 'give the Secret or ConfigMap that holds the value in `state`';
export const REDACTED_NUMBER = 73_322_833;
export const STAND_IN = new RegExp(`${REDACTED_TEXT}|${REDACTED_VALUE}|\\b${REDACTED_NUMBER}\\b|${UNKNOWN.source}`);

export { unknownValue } from '../../../fakes/values/unknown.ts';

/** Whether a snapshot replaced some of the object's values, and no migration has written over them all since. */
export function hasStandIns(object: KubeObject): boolean {
  if (at(object.metadata, 'annotations', REDACTED_ANNOTATION) === undefined) return false;
  if (object.kind !== 'Secret' || isReadableRelease(object)) return true;
  const isStandIn = (value: Json) =>
    typeof value === 'string' && STAND_IN.test(Buffer.from(value, 'base64').toString());
  return entries(objectAt(object, 'data')).some(([, value]) => isStandIn(value));
}

/** Whether helm finds a release in it. Its name, status, chart and objects are true even if it has stand-ins. */
export function isReadableRelease(object: KubeObject): boolean {
  return object.type === RELEASE_SECRET_TYPE && fromSecret(object) !== undefined;
}

/** What takes the place of one of a chart's secret values. It has the same type, and takes the same branch of an `if`. */
export function standInFor(value: Scalar, path: Path): Scalar {
  if (!value || ['true', 'false'].includes(String(value))) return value;
  if (AMOUNT.test(String(value)) && !path.some(mayHoldCredential)) return value;
  return typeof value === 'string' ? REDACTED_TEXT : REDACTED_NUMBER;
}

/** Changes each scalar. A list or map in which nothing changes is returned as it is. */
export function mapScalars(value: Json, change: (value: Scalar, path: Path) => Json, path: Path = []): Json {
  if (!Array.isArray(value) && !isObject(value)) return change(value, path);
  return mapChildren(value, (child, key) => mapScalars(child, change, [...path, key]));
}

/** Changes each item of a list, or each field of a map. A value in which nothing changes is returned as it is. */
export function mapChildren(value: Json, change: (child: Json, key: string | number) => Json): Json {
  if (Array.isArray(value)) {
    const items = value.map(change);
    return items.some((item, i) => item !== value[i]) ? items : value;
  }
  if (!isObject(value)) return value;
  const fields = entries(value).map(([key, field]) => [key, change(field, key)] as const);
  return fields.some(([key, field]) => field !== at(value, key)) ? Object.fromEntries(fields) : value;
}

/** The key of each stand-in in a value. That of a list's item is the list's. */
export function redactedKeys(value: Json): string[] {
  const keys = new Set<string>();
  mapScalars(value, (scalar, path) => {
    if (STAND_IN.test(String(scalar))) keys.add(String(path.findLast((key) => typeof key === 'string')));
    return scalar;
  });
  return [...keys];
}

/** Whether a script or a message names a key, also as a part of a path. */
export function namesKey(text: string, key: string): boolean {
  return text.includes(key) && new RegExp(`(?<!\\w)${escapeRegExp(key)}(?!\\w)`).test(text);
}
