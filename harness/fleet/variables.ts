import { entries, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import { objectAt, objectsAt, textAt } from '../../fakes/values/paths.ts';
import { unknownValue } from '../../fakes/values/unknown.ts';
import type { FindObject } from '../charts/repository.ts';
import { hasStandIns, STAND_IN } from '../state/secrets/stand-ins.ts';
import { secretValues } from './sops.ts';

/** `$$` is an escaped dollar. */
const USE = /\$\$|\$\{#?([A-Za-z_]\w*)(:?[-=])?/g;

/** The object of each `substituteFrom` entry, or undefined where there is none. */
export function variableSources(kustomization: KubeObject, find: FindObject): (KubeObject | undefined)[] {
  const references = objectsAt(kustomization, 'spec.postBuild.substituteFrom');
  return references.map((each) => find(textAt(each, 'kind'), kustomization.metadata.namespace, textAt(each, 'name')));
}

/** The variables that some texts use, for `postBuild.substitute`. Undefined where Flux substitutes nothing. */
export function variablesFor(
  kustomization: KubeObject,
  find: FindObject,
  texts: (string | Buffer)[],
): JsonObject | undefined {
  const sources = variableSources(kustomization, find);
  const known = new Map(sources.flatMap((source) => (source ? valuesOf(source) : [])));
  for (const [name, value] of entries(objectAt(kustomization, 'spec.postBuild.substitute'))) known.set(name, value);
  const mayHaveMore = sources.some((source) => !source || hasStandIns(source));
  const isAlways = textAt(kustomization, 'spec.postBuild.substituteStrategy') === 'Always';
  if (known.size === 0 && !mayHaveMore && !isAlways) return undefined;
  // With no variable at all, flux would not fill in the defaults. A name that is not valid stays, for flux to refuse.
  const used = new Map([['_', ''], ...[...known].filter(([name]) => !/^[A-Za-z_]\w*$/.test(name))]);
  for (const [, name, hasDefault] of texts.flatMap((text) => [...String(text).matchAll(USE)])) {
    const value = name && (known.get(name) ?? (mayHaveMore && !hasDefault ? unknownValue(name) : undefined));
    if (name && value !== undefined) used.set(name, value);
  }
  return Object.fromEntries(used);
}

/** A value that is not known is undefined, and still hides that of an earlier source. */
function valuesOf(source: KubeObject): [string, JsonObject[string]][] {
  const values: ReturnType<typeof valuesOf> =
    source.kind === 'Secret'
      ? [...secretValues(source)].map(([name, value]) => [name, value.toString()])
      : entries(objectAt(source, 'data'));
  const isUnknown = (value: unknown) => hasStandIns(source) && STAND_IN.test(String(value));
  return values.map(([name, value]) => [name, isUnknown(value) ? undefined : value]);
}
