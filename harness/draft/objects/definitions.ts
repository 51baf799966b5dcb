import { namesOf, storageVersionOf } from '../../../fakes/cluster/types/crd.ts';
import { guessPlural } from '../../../fakes/cluster/types/served.ts';
import type { JsonObject, KubeObject } from '../../../fakes/values/json.ts';
import { objectAt, textAt } from '../../../fakes/values/paths.ts';

const OPEN = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };

/** A short CRD with the names, scope and version of a real one. Its schema would make a draft unreadable. */
export function shortened(crd: KubeObject): KubeObject {
  const { listKind, categories, ...names } = objectAt(crd, 'spec.names');
  return definition(namesOf(crd).group, names, textAt(crd, 'spec.scope'), textAt(storageVersionOf(crd), 'name'));
}

/** A CRD that answers to a spelling, such as `widgets.example.com`, `widget.v2.example.com` or `Widget`. */
export function inventedDefinition(spelling: string, isNamespaced: boolean, scriptText = ''): KubeObject {
  const [, written = '', version = 'v1', given = ''] = /^([^.]*)(?:\.(v\d\w*)(?=\.))?\.?(.*)$/.exec(spelling) ?? [];
  const name = written.toLowerCase();
  const group = given.includes('.') ? given : [given, 'example.com'].filter(Boolean).join('.');
  const plural = name.endsWith('s') ? name : guessPlural(name);
  // A script that also applies such an object has its kind and version.
  const kinds = [written, ...(scriptText.match(/(?<=kind"?: *"?)\w+/g) ?? [])].filter((each) => /^[A-Z]/.test(each));
  const guess = namesOf({ apiVersion: '', kind: '', metadata: { name: `${plural}.${group}` } }).kind;
  const kind = kinds.find((each) => [each.toLowerCase(), guessPlural(each)].includes(name)) ?? guess;
  const served = scriptText
    .split(`${group}/`)
    .slice(1)
    .map((rest) => /^v\d\w*/.exec(rest)?.[0])
    .find(Boolean);
  const names = { kind, plural, singular: name === plural ? kind.toLowerCase() : name };
  return definition(group, names, isNamespaced ? 'Namespaced' : 'Cluster', served ?? version);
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
