import { createHash } from 'node:crypto';
import type { KubeObject, Metadata } from '../values/json.ts';
import { typeName, type ResourceType } from './api.ts';

// The server leaves vowels and look-alikes out, so that no suffix is a word.
const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';

/** A uid that looks random, and is the same for the same text. */
export function uidFrom(text: string): string {
  const hex = createHash('sha1').update(text).digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** The uid of a seed that is given none. */
export function seedUid(type: ResourceType, { namespace, name }: Metadata): string {
  return uidFrom(`${typeName(type)}/${namespace}/${name}`);
}

/** Whether a real server gave the object its uid, so that it comes from a dump and was not written by hand. */
export function hasRealUid(type: ResourceType, { metadata }: KubeObject): boolean {
  return (
    /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(metadata.uid ?? '') && metadata.uid !== seedUid(type, metadata)
  );
}

/** A name from `generateName`, which is cut so that the whole fits in a label. */
export function generatedName(prefix: string, text: string): string {
  const bytes = createHash('sha1').update(text).digest().subarray(0, 5);
  return prefix.slice(0, 58) + [...bytes].map((byte) => ALPHABET[byte % ALPHABET.length]).join('');
}
