import { at, type Json, type KubeObject } from './json.ts';
import { objectAt } from './paths.ts';

const PREFIX = 'unknown--';
/** The start of an `unknownValue`, also in base64. */
export const UNKNOWN = new RegExp(`${PREFIX}|${btoa(PREFIX)}`);
/** Marks an object that the real cluster has, and of which a repository shows only a part, or nothing. */
export const ASSUMED = 'seatrial.dev/assumed';
/** It makes the volumes of a StorageClass that the state does not hold. */
export const ASSUMED_DRIVER = 'assumed.seatrial.dev';

/** What takes the place of a variable or a Secret's key that a repository cannot know. It is valid in a name or a host. */
export function unknownValue(name: string): string {
  return `${PREFIX}${name.toLowerCase().replace(/[^a-z0-9]+/g, '-')}`.slice(0, 40).replace(/(?<=\w)-$/, '');
}

export function isAssumed(object: KubeObject | undefined): boolean {
  return at(object?.metadata, 'annotations', ASSUMED) !== undefined;
}

/** Whether it holds a value that a repository cannot know, or is a Secret that may have more keys than it shows. */
export function hasUnknowns(object: KubeObject): boolean {
  if (object.kind !== 'Secret') return holdsUnknown(object);
  const isUnknown = (value?: Json) => UNKNOWN.test(Buffer.from(value as string, 'base64').toString());
  return isAssumed(object) || Object.values(objectAt(object, 'data')).some(isUnknown);
}

function holdsUnknown(value: Json | undefined): boolean {
  return typeof value === 'object' ? Object.values(value ?? {}).some(holdsUnknown) : UNKNOWN.test(String(value));
}
