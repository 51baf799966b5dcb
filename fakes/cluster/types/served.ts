import { byBytes } from '../../go/order.ts';
import type { KubeObject } from '../../values/json.ts';
import { type Discovery, type ResourceType, splitApiVersion, typeName } from '../api.ts';
import type { Schema } from '../schema/schema.ts';

/** A type, with what the server knows of it beyond discovery. */
export interface ServedType extends ResourceType {
  /** A CRD's schema for this version. */
  schema?: Schema;
  /** The version that objects are stored in, where that is another one. */
  storage?: { version: string; schema?: Schema };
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

/** The plural that Kubernetes guesses for a kind. */
export function guessPlural(kind: string): string {
  const singular = kind.toLowerCase();
  if (singular.endsWith('endpoints')) return singular;
  // Kubernetes would guess `gatewaies` and `mailboxs`, which is not what the tools that write CRDs call them.
  return /(s|x|ch|sh)$/.test(singular) ? `${singular}es` : `${singular.replace(/(?<![aeiou])y$/, 'ie')}s`;
}

/** The `typeName` of a kind, also of one that is not served. */
export function typeNameOf(types: Discovery, { apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): string {
  return typeName(types.forKind(apiVersion, kind) ?? { plural: guessPlural(kind), ...splitApiVersion(apiVersion) });
}

/** The singular that `guessPlural` would make this plural of, or else the word as it is. */
export function guessSingular(plural: string): string {
  // Most words that end so have an `e` of their own, unlike `redises` and `meshes`.
  const keepsE = /(([anorp]|[ao]u)s|ach)es$/.test(plural);
  const stems = [plural.replace(/ies$/, 'y'), plural.replace(keepsE ? /s$/ : /es$/, ''), plural.replace(/s$/, '')];
  return stems.find((stem) => guessPlural(stem) === plural) ?? plural;
}

/** Stable before beta before alpha, then the newest first; names of any other form come last. */
export function compareVersions(a: string, b: string): number {
  return rank(b) - rank(a) || byBytes(a, b);
}

function rank(version: string): number {
  const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  if (major === undefined) return 0;
  return (stage === 'alpha' ? 1 : stage === 'beta' ? 2 : 3) * 1e12 + Number(major) * 1e6 + Number(minor);
}
