import { isCore } from '../../../../fakes/controllers/controller.ts';
import { goJson } from '../../../../fakes/go/json.ts';
import { digest } from '../../../../fakes/values/digest.ts';
import { mapValues } from '../../../../fakes/values/groups.ts';
import { entries, isObject, type Json, type JsonObject, type KubeObject } from '../../../../fakes/values/json.ts';
import { dottedPath, objectAt, textAt } from '../../../../fakes/values/paths.ts';
import { cached } from '../../../system/cached.ts';

/**
 * One thing that a manifest says: a field, or one line or item of a field's text. Lists have no order here, so an item
 * that moves is the same fact.
 */
export interface Fact {
  kind: string;
  /** Empty for an object that only one of the charts has, so that a renamed object keeps its facts. */
  name: string;
  field: string;
  text: string;
}

type Field = [field: string, text: string];

/** By a key that is equal for equal facts. */
export type Facts = Map<string, Fact>;

/** Checksums and Flux's own labels only follow from other facts. */
const DERIVED = /\b(annotations|labels)\b.* "?[\da-f]{32,}"?$|labels\['helm\.toolkit\.fluxcd\.io\//;
const TIME = /\d{4}-?\d\d-?\d\d[T -]?\d\d[:-]?\d\d[:-]?\d\d\S*( [+-]\d{4} \w+( m=\S+)?)?/g;
const PEM = /-----BEGIN[^]*?-----END/g;
const VERSION = /(?<![\d.])\d+\.\d+\.\d+(?![.\d])[\w.+-]*|sha256:[\da-f]{64}/g;
/** The renders that a search compares share most of their objects. */
const PARTS = new WeakMap<KubeObject, Field[]>();

/** `kept` has the `kindAndName` of the objects that both charts have. */
export function factsOf(objects: KubeObject[], kept: Set<string>): Facts {
  return byKey(
    objects.flatMap((object) => {
      const [kind, name] = [object.kind, kept.has(kindAndName(object)) ? object.metadata.name : ''];
      return cached(PARTS, object, () => partsOf(object)).map(([field, text]) => ({ kind, name, field, text }));
    }),
  );
}

function partsOf(object: KubeObject): Field[] {
  const plain = isCore(object, 'Secret') ? { ...object, stringData: undefined, data: secretData(object) } : object;
  return fieldsOf(plain, []).flatMap(([field, text]) =>
    DERIVED.test(`${field} ${text}`) ? [] : partsOfText(text).map((part): Field => [field, part]),
  );
}

export function kindAndName({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name}`;
}

/** The text of each key of a Secret, whether it is stored or still to be sent. */
export function secretData(secret: KubeObject | undefined): Record<string, string> {
  const textsIn = (field: string, encoding: BufferEncoding) =>
    mapValues(objectAt(secret, field), (text) =>
      Buffer.from(typeof text === 'string' ? text : '', encoding).toString(),
    );
  return { ...textsIn('data', 'base64'), ...textsIn('stringData', 'utf8') };
}

/** The same facts, with every version left out but those that some values name. */
export function withoutVersions(facts: Facts, values: JsonObject): Facts {
  const named = goJson(values).match(/\d+\.\d+|(?<="v?)\d+(?=["-])|[\da-f]{64}/g) ?? [];
  const blank = (version: string) =>
    named.some((each) => version.replace('sha256:', '').startsWith(each)) ? version : '';
  return byKey([...facts.values()].map((fact) => ({ ...fact, text: fact.text.replace(VERSION, blank) })));
}

export function except(facts: Facts, ...others: Facts[]): Facts {
  return new Map([...facts].filter(([key]) => others.every((each) => !each.has(key))));
}

export function among(facts: Facts, others: Facts): Facts {
  return new Map([...facts].filter(([key]) => others.has(key)));
}

/** Where some facts are, whatever they say. */
export function fieldsIn(facts: Facts): string[] {
  return [...facts.values()].map(({ kind, name, field }) => `${kind}/${name} ${field}`).sort();
}

function byKey(facts: Fact[]): Facts {
  const [keyed, counts] = [new Map<string, Fact>(), new Map<string, number>()];
  for (const fact of facts) {
    const key = `${fact.kind}\n${fact.name}\n${fact.field}\n${fact.text}`;
    if (keyed.has(key)) counts.set(key, (counts.get(key) ?? 0) + 1);
    keyed.set(keyed.has(key) ? `${counts.get(key)} ${key}` : key, fact);
  }
  return keyed;
}

function fieldsOf(value: Json, path: string[]): Field[] {
  if (Array.isArray(value))
    return value.flatMap((item) => fieldsOf(item, textAt(item, 'name') ? [...path, textAt(item, 'name')] : path));
  if (value === null) return [];
  if (!isObject(value)) return [[dottedPath(path), String(value)]];
  // The schemas of CRDs are most of many a manifest, and values hardly shape them. So each is one fact.
  if (path.at(-1) === 'openAPIV3Schema') return [[dottedPath(path), digest(goJson(value))]];
  const fields = entries(value);
  return fields.length > 0
    ? fields.flatMap(([key, item]) => fieldsOf(item, [...path, key]))
    : [[dottedPath(path), '{}']];
}

function partsOfText(text: string): string[] {
  const joined = text.replace(TIME, '').replace(PEM, (block) => block.replace(/\s/g, ''));
  const parts = joined.split(/[\n,]/).flatMap((part) => part.replace(/["']/g, '').trim() || []);
  return parts.length > 0 ? parts : [''];
}
