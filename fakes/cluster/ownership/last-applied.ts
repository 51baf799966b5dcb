import { at, isObject, type JsonObject } from '../../values/json.ts';
import { step } from './parts.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
export const LAST_APPLIED_FIELD = ['f:metadata', 'f:annotations', `f:${LAST_APPLIED}`].reduce(step, '');

/** What kubectl's last client-side apply sent, if the annotation can be read and is of the object's version. */
export function lastAppliedConfig(object: JsonObject): JsonObject | undefined {
  const annotation = at(object, 'metadata', 'annotations', LAST_APPLIED);
  try {
    const config: unknown = typeof annotation === 'string' && JSON.parse(annotation);
    return isObject(config) && config.apiVersion === object.apiVersion ? config : undefined;
  } catch {
    return undefined;
  }
}
