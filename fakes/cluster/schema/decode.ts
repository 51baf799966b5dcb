import { mapValues } from '../../values/groups.ts';
import { at, isObject, put, type Json, type JsonObject } from '../../values/json.ts';
import { readGo, type Problems } from './go-struct.ts';
import { struct } from './of-type.ts';
import { fieldSchema, join, type Schema } from './schema.ts';

const UNDEFAULTED = new WeakMap<Schema, Schema>();

/** An object as the server would hold it: without unknown fields, and with its defaults. */
export function decode(schema: Schema, object: JsonObject): { object: JsonObject } & Problems {
  const problems: Problems = { unknown: [], malformed: [], nulls: [] };
  return { object: prune(schema, object, '', problems) as JsonObject, ...problems };
}

/** An object without the fields that a schema lacks, and with none of its defaults added. */
export function pruned(schema: Schema, object: JsonObject): JsonObject {
  if (!UNDEFAULTED.has(schema)) UNDEFAULTED.set(schema, withoutDefaults(schema));
  return decode(UNDEFAULTED.get(schema)!, object).object;
}

function withoutDefaults(schema: Schema): Schema {
  if (schema.goType) return schema;
  const { properties, items, additionalProperties: others } = schema;
  return {
    ...schema,
    default: undefined,
    properties: properties && mapValues(properties, withoutDefaults),
    items: items && withoutDefaults(items),
    additionalProperties: typeof others === 'object' ? withoutDefaults(others) : others,
  };
}

/** A value under a CRD's schema. Its types are checked later, by validation. */
function prune(schema: Schema, value: Json, path: string, problems: Problems, inOpenList = false): Json {
  if (schema.goType) return decodeGo(schema, value, path, problems);
  const open = inOpenList || schema['x-kubernetes-preserve-unknown-fields'] === true;
  if (open && !schema.properties && !schema.items && !schema.additionalProperties) return value;
  if (Array.isArray(value)) {
    const items = schema.items ?? {};
    return value.map((item, i) => prune(items, orDefault(items, item) ?? null, `${path}[${i}]`, problems, open));
  }
  if (!isObject(value)) return value;
  const result: JsonObject = {};
  for (const key of new Set([...Object.keys(value), ...Object.keys(schema.properties ?? {})])) {
    const embedded = schema['x-kubernetes-embedded-resource'] ? fieldSchema(struct('Object'), key) : undefined;
    const field = embedded ?? fieldSchema(schema, key);
    const item = field ? orDefault(field, at(value, key)) : at(value, key);
    if (item === undefined && at(value, key) === null && field?.type)
      problems.nulls.push({ path: join(path, key), type: field.type });
    if (item === undefined) continue;
    if (field) put(result, key, prune(field, item, join(path, key), problems));
    else if (open || schema.additionalProperties) put(result, key, item);
    else problems.unknown.push(join(path, key));
  }
  return result;
}

/** A built-in object, or the metadata of a custom one, which Go decodes on its own. */
function decodeGo(schema: Schema, value: Json, path: string, { unknown, ...others }: Problems): Json {
  const problems: Problems = { unknown: [], ...others };
  const result = readGo(schema, value, { path: '', owner: '', problems });
  for (const field of problems.unknown) unknown.push(join(path, field));
  return result;
}

/** A null that the schema does not allow counts as absent. */
function orDefault(schema: Schema, value: Json | undefined): Json | undefined {
  return value === undefined || (value === null && !schema.nullable) ? schema.default : value;
}
