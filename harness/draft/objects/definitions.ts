import { namesOf, storageVersionOf } from '../../../fakes/cluster/types/crd.ts';
import { guessPlural, guessSingular } from '../../../fakes/cluster/types/served.ts';
import type { JsonObject, KubeObject } from '../../../fakes/values/json.ts';
import { objectAt, textAt } from '../../../fakes/values/paths.ts';
import { escapeRegExp } from '../../objects/reference.ts';
import { kindsIn, type Repository } from './repository.ts';

const OPEN = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };

/** A short CRD with the names, scope and version of a real one. Its schema would make a draft unreadable. */
export function shortened(crd: KubeObject): KubeObject {
  const { listKind, categories, ...names } = objectAt(crd, 'spec.names');
  return definition(namesOf(crd).group, names, textAt(crd, 'spec.scope'), textAt(storageVersionOf(crd), 'name'));
}

/** Where to look for the kind and version of a type that has no CRD. */
export interface Mentions {
  /** The text of all the scripts. */
  scriptText: string;
  repository: Repository;
}

/** A CRD that answers to a spelling, such as `widgets.example.com`, `widget.v2.example.com` or `Widget`. */
export function inventedDefinition(spelling: string, isNamespaced: boolean, mentions?: Mentions): KubeObject {
  const [, written = '', version = 'v1', given = ''] = /^([^.]*)(?:\.(v\d\w*)(?=\.))?\.?(.*)$/.exec(spelling) ?? [];
  const name = written.toLowerCase();
  const plural = /[^s]s$/.test(name) ? name : guessPlural(name);
  const kind =
    (mentions && mentionedKind(written, plural, mentions)) ?? capitalized(name === plural ? guessSingular(name) : name);
  // A script may name a type without its group, and also write a manifest of it.
  const [, own] =
    mentions?.scriptText.match(new RegExp(`apiVersion: *(\\S+\\.\\w+)/\\S+\\s+kind: *${escapeRegExp(kind)}\\b`)) ?? [];
  const group = given.includes('.') ? given : (own ?? [given, 'example.com'].filter(Boolean).join('.'));
  const applied = mentions?.scriptText.match(new RegExp(`(?<=${escapeRegExp(group)}/)v\\d\\w*`))?.[0];
  const names = { kind, plural, singular: name === plural ? kind.toLowerCase() : name };
  return definition(group, names, isNamespaced ? 'Namespaced' : 'Cluster', applied ?? version);
}

/** A plural does not show where the kind ends, or its capitals. The script or a manifest nearby may spell it out. */
function mentionedKind(written: string, plural: string, { scriptText, repository }: Mentions): string | undefined {
  const hasPlural = (kind: string) => guessPlural(kind) === plural;
  const fits = (kind: string) => hasPlural(kind) || kind.toLowerCase() === written.toLowerCase();
  return (
    kindsIn(scriptText).find(fits) ??
    repository.kinds().find(fits) ??
    [written, ...(scriptText.match(/\b\w+\b/g) ?? [])].find((word) => /^[A-Z].*[a-z]/.test(word) && hasPlural(word))
  );
}

/** `ip-pool` becomes `IpPool`. */
function capitalized(name: string): string {
  return name.replace(/(?:^|-)(.)/g, (_, letter: string) => letter.toUpperCase());
}

function definition(group: string, names: JsonObject, scope: string, version: string): KubeObject {
  // The cluster takes a CRD with no versions to serve v1.
  const versions = version === 'v1' ? undefined : [{ name: version, served: true, storage: true, schema: OPEN }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${textAt(names, 'plural')}.${group}` },
    spec: { group, names, scope, ...(versions && { versions }) },
  };
}
