import { goJson, jsonType } from '../../go/json.ts';
import type { Json } from '../../values/json.ts';
import type { Schema } from './schema.ts';

/** A value that Go cannot read into its field. */
export interface Malformed {
  message: string;
  /** The message for the result of a strategic merge patch, which Go converts rather than parses. */
  converting: string;
}

/** `field` is the innermost struct followed by the path from the root, without indexes: that is how Go names it. */
export function wrongType(schema: Schema, value: Json, field: string): Malformed {
  const found = jsonType(value);
  const shown = found === 'number' && /^int/i.test(schema.goType ?? '') ? `number ${goJson(value)}` : found;
  const message = `json: cannot unmarshal ${shown} into Go struct field ${field} of type ${goName(schema)}`;
  return { message, converting: notConverted(schema, value) };
}

function notConverted(schema: Schema, value: Json): string {
  const number = typeof value === 'bigint' || Number.isInteger(value) ? 'int64' : 'float64';
  const kind = jsonType(value).replace('number', number).replace('array', 'slice').replace('object', 'map');
  if (schema.items) return `cannot restore slice from ${kind}`;
  if (schema.additionalProperties) return `cannot restore map from ${kind}`;
  if (schema.type === 'object') return `cannot restore struct from: ${kind}`;
  const convertible = schema.type === 'integer' ? kind.endsWith('64') : schema.type === 'string' && kind === 'int64';
  return convertible ? `cannot convert ${kind} to ${goName(schema)}` : `unrecognized type: ${goName(schema)}`;
}

function goName({ items, additionalProperties, goType = 'object', properties }: Schema): string {
  if (items) return `[]${goName(items)}`;
  if (typeof additionalProperties === 'object') return `map[string]${goName(additionalProperties)}`;
  return properties ? `v1.${goType}` : goType.replace('IntOrString', 'int32').replace(/.*Time/, 'string');
}
