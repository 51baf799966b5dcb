import type { Json, JsonObject } from './json.ts';
import { objectsAt, textAt } from './paths.ts';

export function conditionsOf(object: Json | undefined): JsonObject[] {
  return objectsAt(object, 'status.conditions');
}

export function conditionOf(object: Json | undefined, type: string): JsonObject | undefined {
  return conditionsOf(object).find((condition) => condition.type === type);
}

/** Whether an object has this condition with the status `True`. */
export function hasCondition(object: Json | undefined, type: string): boolean {
  return conditionOf(object, type)?.status === 'True';
}

/** The phase of a pod, a claim or a volume. A hand-written one may have none. */
export function phaseOf(object: Json | undefined): string {
  return textAt(object, 'status.phase') || 'Pending';
}

/** Whether a pod's containers have ended for good. */
export function isFinished(pod: Json | undefined): boolean {
  return ['Succeeded', 'Failed'].includes(phaseOf(pod));
}
