import { decode } from '../../../fakes/cluster/schema/decode.ts';
import { schemaOf } from '../../../fakes/cluster/schema/of-type.ts';
import { BUILT_IN_TYPES } from '../../../fakes/cluster/types/built-in.ts';
import { typesOf } from '../../../fakes/cluster/types/crd.ts';
import { impliedCrd } from '../../../fakes/cluster/types/implied.ts';
import { isCrd, isOfType } from '../../../fakes/cluster/types/seed.ts';
import { isHelmRelease } from '../../../fakes/controllers/flux/helm-release.ts';
import { parseJson, stringifyJson } from '../../../fakes/encoding/json.ts';
import { caught } from '../../../fakes/values/errors.ts';
import { isObject, type Json, type KubeObject } from '../../../fakes/values/json.ts';
import { dottedPath, type Path, valueAt, withValue } from '../../../fakes/values/paths.ts';
import { FROM_JSON } from '../clues/clue.ts';
import { inventedDefinition } from './definitions.ts';
import { type Entry, madeUp } from './entries.ts';
import type { Repository } from './repository.ts';

/** The server or kubectl sets these. A made-up deletion time would make the controllers delete the object. */
const NOT_DRAFTABLE =
  /^(apiVersion|kind|stringData|metadata\.(uid|resourceVersion|generation|creationTimestamp|managedFields|selfLink|deletion\w+|annotations\['kubectl\.).*)(\W|$)/;
/** A likely value for a field, by its name. */
const USUAL: [key: RegExp, value: Json][] = [
  [/(^r|R)eplicas$|(^c|C)ount$|(^p|P)ort$/, 1],
  [/^enabled$/, true],
  [/(^s|S)(ize|torage)$|^memory$/, '1Gi'],
  [/^cpu$/, '1'],
  [/^finalizers$/, ['example.com/finalizer']],
];

export function isDraftable(path: Path): boolean {
  // An empty `status` changes nothing, and a script that names it alone mostly deletes it.
  return path.length > 0 && dottedPath(path) !== 'status' && !NOT_DRAFTABLE.test(dottedPath(path));
}

export function isSection(path: Path): boolean {
  return /^(spec|status)$/.test(dottedPath(path));
}

/** A field's value as a script sees it in the end: a Secret's data is decoded, and so is JSON text. */
export function fieldOf(object: KubeObject, path: Path): Json | undefined {
  const start = path.indexOf(FROM_JSON);
  if (start >= 0) return valueAt(parsed(fieldOf(object, path.slice(0, start))), path.slice(start + 1));
  const value = valueAt(object, path);
  return isEncoded(object, path) && typeof value === 'string' ? Buffer.from(value, 'base64').toString() : value;
}

/** Gives an absent field a value: from the repository, by its name, or else made up. */
export function filled(entry: Entry, path: Path, repository: Repository): Entry {
  const { id, object } = entry;
  if (fieldOf(object, path) !== undefined) return entry;
  // The prefix of a label or annotation says nothing about its value.
  const key = String(path.findLast((each) => typeof each === 'string')).replace(/^.*\//, '');
  const isValue = isHelmRelease(object) && dottedPath(path).startsWith('spec.values.');
  const known = isValue ? repository.chartValue(path.slice(2)) : repository.schemaValue(object, path);
  const usual = USUAL.find(([name]) => name.test(key))?.[1];
  // A field that takes only text gets the number or boolean as text.
  const likely = [known, usual].flatMap((each): Json[] =>
    typeof each === 'number' || typeof each === 'boolean' ? [each, String(each)] : each === undefined ? [] : [each],
  );
  const values = isSection(path) || path.at(-1) === FROM_JSON ? [{}] : [...likely, madeUp(id, key), 1, true, {}, []];
  return { ...entry, object: withFirstValid(object, path, values) };
}

/** Sets a field. Text from the shell becomes a number or a boolean where the field can hold one. */
export function withField(object: KubeObject, path: Path, value: Json): KubeObject {
  if (isCrd(object) && dottedPath(path) === 'metadata.name' && typeof value === 'string')
    return inventedDefinition(value.split('.').length > 2 ? value : `examples.${value}`, true);
  const isTyped = typeof value === 'string' && /^(true|false|0|[1-9]\d{0,8})$/.test(value);
  return withFirstValid(object, path, isTyped ? [JSON.parse(value) as Json, value] : [value]);
}

/** Sets the first of some values that the type's schema allows, or none. */
function withFirstValid(object: KubeObject, path: Path, values: Json[]): KubeObject {
  const start = path.indexOf(FROM_JSON);
  if (start >= 0) {
    const [outer, inner] = [path.slice(0, start), path.slice(start + 1)];
    return withFirstValid(object, outer, [stringifyJson(placed(parsed(fieldOf(object, outer)), inner, values[0]!))]);
  }
  // The collector leaves alone an object whose owner is of a type that is not served.
  if (path[1] === 'ownerReferences' && !object.metadata.ownerReferences) {
    const owner = {
      apiVersion: 'owners.example.com/v1',
      kind: 'Owner',
      name: `${object.metadata.name}-owner`,
      uid: 'owner',
    };
    const owned = withValue(object, ['metadata', 'ownerReferences'], [owner]);
    return path.length > 3 && path[3] !== 'uid' ? withFirstValid(owned, path, values) : owned;
  }
  const type = BUILT_IN_TYPES.find((each) => isOfType(object, each)) ?? typesOf(impliedCrd(object))[0]!;
  const faults = (each: KubeObject) => {
    const { unknown, malformed } = decode(schemaOf(type), each);
    return unknown.length + malformed.length;
  };
  const encode = (value: Json) =>
    isEncoded(object, path) && typeof value === 'string' ? Buffer.from(value).toString('base64') : value;
  const candidates = values.map((value) => placed(object, path, encode(value)) as KubeObject);
  return candidates.find((each) => faults(each) <= faults(object)) ?? object;
}

/** `withValue`, which also makes the lists on the way. */
function placed(parent: Json | undefined, [key, ...rest]: Path, value: Json): Json {
  if (key === undefined) return value;
  const isMap = isObject(parent) && Object.keys(parent).length > 0;
  // jq's `[]` also goes through the values of a map.
  const own = typeof key === 'number' && isMap ? Object.keys(parent)[0]! : key;
  const holder = typeof own === 'string' ? parent : Array.isArray(parent) ? parent : [];
  return withValue(holder, [own], placed(valueAt(holder, [own]), rest, value))!;
}

function parsed(text: Json | undefined): Json | undefined {
  const value = typeof text === 'string' ? caught(SyntaxError, () => parseJson(text)) : undefined;
  return value instanceof Error ? undefined : value;
}

function isEncoded({ kind }: KubeObject, path: Path): boolean {
  return kind === 'Secret' && path[0] === 'data' && path.length === 2;
}
