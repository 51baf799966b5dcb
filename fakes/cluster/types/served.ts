import type { ResourceType } from '../api.ts';
import type { Schema } from '../schema/schema.ts';

/** A type, with what the server knows of it beyond discovery. */
export interface ServedType extends ResourceType {
  /** A CRD's schema for this version. */
  schema?: Schema;
  selectableFields?: string[];
  /** Where a custom resource keeps what its scale subresource shows. */
  scale?: { specReplicasPath?: string; statusReplicasPath?: string; labelSelectorPath?: string };
  /** Whether only a webhook can turn an object of another version into this one. */
  convertedByWebhook?: boolean;
  /** Whether the state only implies the type, so that nobody knows what subresources it has. */
  guessed?: boolean;
  /** The type as it was before the script changed its CRD. */
  seeded?: ServedType;
}

export const ALL_VERBS = ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'];

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

/** The plural that Kubernetes guesses for a kind. */
export function guessPlural(kind: string): string {
  const singular = kind.toLowerCase();
  if (singular.endsWith('endpoints')) return singular;
  // Kubernetes would guess `gatewaies`, which no real CRD is called.
  return singular.endsWith('s') ? `${singular}es` : `${singular.replace(/(?<![aeiou])y$/, 'ie')}s`;
}
