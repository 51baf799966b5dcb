import type { Json, JsonObject } from './json.ts';
import { objectsAt, textAt, textsAt } from './paths.ts';

/** It has been deleted, and is still there. */
export function isTerminating(object: Json | undefined): boolean {
  return textAt(object, 'metadata.deletionTimestamp') !== '';
}

export function finalizersOf(object: Json | undefined): string[] {
  return textsAt(object, 'metadata.finalizers');
}

export function hasFinalizer(object: Json | undefined, finalizer: string): boolean {
  return finalizersOf(object).includes(finalizer);
}

/** Whether an object is being deleted, and this finalizer holds it. */
export function isHeldBy(object: Json | undefined, finalizer: string): boolean {
  return isTerminating(object) && hasFinalizer(object, finalizer);
}

export function ownerReferencesOf(object: Json | undefined): JsonObject[] {
  return objectsAt(object, 'metadata.ownerReferences');
}

/** The reference to the one owner that controls an object. */
export function controllerOf(object: Json | undefined): JsonObject | undefined {
  return ownerReferencesOf(object).find(({ controller }) => controller);
}
