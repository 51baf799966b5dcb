import { marshal } from '../go-text.ts';
import { at, entries, isObject, put, type Json, type JsonObject } from '../value.ts';
import { DEFAULTS } from './defaults.ts';
import { struct } from './of-type.ts';
import { SCALARS } from './scalars.ts';
import { fieldSchema, type Schema } from './schema.ts';

/** What decoding found wrong. A value of the wrong type is left as it was, since a seed may hold one. */
export interface Problems {
  unknown: string[];
  malformed: string[];
}

interface Place {
  path: string;
  /** The innermost struct, which Go names in its messages. */
  owner: string;
  problems: Problems;
}

/** An object as the server would hold it: without unknown fields, nulls and zero values, and with its defaults. */
export function decode(schema: Schema, object: JsonObject): { object: JsonObject } & Problems {
  const place: Place = { path: '', owner: '', problems: { unknown: [], malformed: [] } };
  const decoded = schema.goType ? readStruct(schema, object, place) : prune(schema, object, place);
  return { object: decoded as JsonObject, ...place.problems };
}

/** What Go writes for a value that was never set. */
export function zeroOf(schema: Schema): Json {
  if (!schema.properties)
    return (
      SCALARS[schema.goType ?? '']?.zero ??
      (schema.zero === 'written' && schema['x-kubernetes-preserve-unknown-fields'] ? {} : null)
    );
  const written = Object.entries(schema.properties).filter(
    ([, field]) => field.zero === 'written' && !isPointer(field),
  );
  return Object.fromEntries(written.map(([key, field]) => [key, zeroOf(field)]));
}

/** The one struct that is written, as null, when it is not set. */
function isPointer(schema: Schema): boolean {
  return schema.goType === 'LabelSelector';
}

function read(schema: Schema, value: Json, place: Place): Json {
  if (value === null) return schema.properties ? readStruct(schema, {}, place) : zeroOf(schema);
  const scalar = SCALARS[schema.goType ?? ''];
  const result = scalar ? scalar.read(value) : readContainer(schema, value, place);
  if (result !== undefined && !(result instanceof Error)) return result;
  const field = `${place.owner}.${place.path.replace(/\[\d+\]/g, '')}`;
  const wrongType = `json: cannot unmarshal ${jsonType(value, schema)} into Go struct field ${field} of type ${goName(schema)}`;
  place.problems.malformed.push(result?.message ?? wrongType);
  return value;
}

function readContainer(schema: Schema, value: Json, place: Place): Json | undefined {
  const { items, additionalProperties } = schema;
  if (items)
    return Array.isArray(value)
      ? value.map((item, i) => read(items, item, { ...place, path: `${place.path}[${i}]` }))
      : undefined;
  if (!isObject(value)) return undefined;
  if (schema.properties) return readStruct(schema, value, place);
  if (typeof additionalProperties !== 'object') return value;
  return Object.fromEntries(entries(value).map(([key, item]) => [key, read(additionalProperties, item, place)]));
}

function readStruct(schema: Schema, object: JsonObject, { path, problems }: Place): JsonObject {
  const { properties = {}, goType: owner = '' } = schema;
  const result: JsonObject = {};
  for (const key in properties) {
    const field = properties[key]!;
    const given = object[key] ?? undefined;
    if (given === undefined && field.default === undefined && field.zero !== 'written') continue;
    const place = { path: join(path, key), owner, problems };
    let value = given === undefined ? undefined : read(field, given, place);
    if (value !== undefined && field.zero !== 'kept' && isZero(value, field)) value = undefined;
    if (value === undefined && field.default !== undefined) value = read(field, field.default, place);
    if (value === undefined && field.zero === 'written')
      value = isPointer(field) && schema.required?.includes(key) ? null : read(field, null, place);
    if (value !== undefined) result[key] = value;
  }
  for (const [key, value] of entries(object)) {
    if (Object.hasOwn(properties, key)) continue;
    if (schema['x-kubernetes-preserve-unknown-fields']) put(result, key, value);
    else problems.unknown.push(join(path, key));
  }
  return DEFAULTS[owner]?.(result) ?? result;
}

function isZero(value: Json, schema: Schema): boolean {
  if (schema.items) return Array.isArray(value) && value.length === 0;
  if (schema.additionalProperties) return isObject(value) && entries(value).length === 0;
  return value === SCALARS[schema.goType ?? '']?.zero;
}

/** A custom resource's value under a CRD's schema. Its types are checked later, by validation. */
function prune(schema: Schema, value: Json, place: Place, open = false): Json {
  if (schema.goType) return read(schema, value, place);
  const keeps = open || schema['x-kubernetes-preserve-unknown-fields'] === true;
  if (keeps && !schema.properties && !schema.items && !schema.additionalProperties) return value;
  if (Array.isArray(value)) {
    const items = schema.items ?? {};
    return value.map((item, i) =>
      prune(items, orDefault(items, item) ?? null, { ...place, path: `${place.path}[${i}]` }, keeps),
    );
  }
  if (!isObject(value)) return value;
  const result: JsonObject = {};
  for (const key of new Set([...Object.keys(value), ...Object.keys(schema.properties ?? {})])) {
    const embedded = schema['x-kubernetes-embedded-resource'] && at(value, key) !== undefined;
    const field = (embedded ? fieldSchema(struct('Object'), key) : undefined) ?? fieldSchema(schema, key);
    const item = field ? orDefault(field, at(value, key)) : at(value, key);
    if (item === undefined) continue;
    if (field) put(result, key, prune(field, item, { ...place, path: join(place.path, key) }));
    else if (keeps || schema.additionalProperties) put(result, key, item);
    else place.problems.unknown.push(join(place.path, key));
  }
  return result;
}

/** A null that the schema does not allow counts as absent. */
function orDefault(schema: Schema, value: Json | undefined): Json | undefined {
  return value === undefined || (value === null && !schema.nullable) ? schema.default : value;
}

function join(path: string, key: string): string {
  return path === '' ? key : `${path}.${key}`;
}

function jsonType(value: Json, schema: Schema): string {
  if (typeof value === 'number' || typeof value === 'bigint')
    return /^int/i.test(schema.goType ?? '') ? `number ${marshal(value)}` : 'number';
  return Array.isArray(value) ? 'array' : typeof value === 'boolean' ? 'bool' : typeof value;
}

function goName({ items, additionalProperties, goType = 'object', properties }: Schema): string {
  if (items) return `[]${goName(items)}`;
  if (typeof additionalProperties === 'object') return `map[string]${goName(additionalProperties)}`;
  return properties ? `v1.${goType}` : goType.replace('IntOrString', 'int32').replace(/.*Time/, 'string');
}
