import { goJson, jsonType } from '../../go/json.ts';
import { sortedEntries } from '../../go/order.ts';
import { show } from '../../go/value.ts';
import { fieldSchema, type Schema } from '../schema/schema.ts';
import { at, isObject, type Json } from '../../values/json.ts';
import { itemName } from './parts.ts';

const GO_TYPES: Record<string, string> = {
  string: 'string',
  boolean: 'boolean',
  integer: 'numeric (int or float)',
  number: 'numeric (int or float)',
};

/** Why a configuration does not fit its schema. An apply is refused for these whatever its field validation. */
export function misfits(schema: Schema | undefined, value: Json, path = ''): string[] {
  if (!schema?.type || value === null) return [];
  const wrong = (expected: string) => [`${path}: expected ${expected}, got ${shown(value, expected)}`];
  if (schema.type === 'array') return Array.isArray(value) ? listMisfits(schema, value, path) : wrong('list');
  if (schema.type !== 'object') {
    const actual = typeof value === 'bigint' ? 'number' : typeof value;
    return GO_TYPES[actual] === GO_TYPES[schema.type] ? [] : wrong(GO_TYPES[schema.type] ?? schema.type);
  }
  if (!isObject(value)) return wrong('map');
  const open =
    schema['x-kubernetes-preserve-unknown-fields'] ||
    schema['x-kubernetes-embedded-resource'] ||
    schema.additionalProperties ||
    !schema.properties;
  const fields = sortedEntries(value);
  const unknown = open ? undefined : fields.find(([key]) => !fieldSchema(schema, key));
  if (unknown) return [`${path}.${unknown[0]}: field not declared in schema`];
  return fields.flatMap(([key, item]) => misfits(fieldSchema(schema, key), item, `${path}.${key}`));
}

/** A step as messages spell it: `.spec`, `[name="db"]`, `[="a"]`. */
export function spellStep(name: string): string {
  const rest = name.slice(2);
  if (name.startsWith('f:')) return `.${rest}`;
  if (name.startsWith('v:')) return `[=${rest}]`;
  const keys = sortedEntries(JSON.parse(rest) as Json).map(([key, value]) => `${key}=${goJson(value)}`);
  return `[${keys.join(',')}]`;
}

function listMisfits(schema: Schema, list: Json[], path: string): string[] {
  const keyed = (schema['x-kubernetes-list-type'] ?? 'atomic') !== 'atomic';
  const seen = new Set<string>();
  return list.flatMap((item, i) => {
    if (!keyed) return misfits(schema.items, item, `${path}[${i}]`);
    const keys = schema['x-kubernetes-list-map-keys'];
    if (keys?.every((key) => (at(item, key) ?? fieldSchema(schema.items, key)?.default) === undefined)) {
      const why = `associative list with keys has an element that omits all key fields [${keys.map((key) => goJson(key)).join(' ')}] (and doesn't have default values for any key fields)`;
      return `${path}: element ${i}: ${why}`;
    }
    const name = spellStep(itemName(schema, item));
    if (seen.has(name)) return `${path}: duplicate entries for key ${name}`;
    seen.add(name);
    return misfits(schema.items, item, path + name);
  });
}

function shown(value: Json, expected: string): string {
  if (expected.startsWith('numeric'))
    return jsonType(value).replace('array', '[]interface {}').replace('object', 'map[string]interface {}');
  return expected === 'string' ? `&value.valueUnstructured{Value:${goJson(value)}}` : `&{${show(value)}}`;
}
