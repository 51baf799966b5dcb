import type { Json } from '../../values/json.ts';

/** A CRD's structural schema. The built-in types are described in the same terms, with a few more. */
export interface Schema {
  type?: string;
  format?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  default?: Json;
  nullable?: boolean;
  required?: string[];
  enum?: Json[];
  pattern?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  minProperties?: number;
  maxProperties?: number;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-embedded-resource'?: boolean;
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-list-type'?: string;
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-map-type'?: string;
  'x-kubernetes-validations'?: ValidationRule[];

  /** The name of a built-in struct or scalar, for messages. */
  goType?: string;
  /** What Go does with a field's zero value: drops it, tells it from nil (a pointer), or always writes it. */
  zero?: 'omitted' | 'kept' | 'written';
  /** A strategic merge patch merges this list, on this key; on the items themselves when it is empty. */
  mergeKey?: string;
  /** A union: client-side apply clears the members that it does not name. */
  retainKeys?: boolean;
  /** A strategic merge patch replaces this object whole. */
  replaced?: boolean;
}

export interface ValidationRule {
  rule: string;
  message?: string;
  messageExpression?: string;
  fieldPath?: string;
  reason?: string;
  optionalOldSelf?: boolean;
}

/** The schema of an object's field, whether it is a named one or a map's. */
export function fieldSchema(schema: Schema | undefined, key: string): Schema | undefined {
  if (schema?.properties && Object.hasOwn(schema.properties, key)) return schema.properties[key];
  return typeof schema?.additionalProperties === 'object' ? schema.additionalProperties : undefined;
}

/** The path of a field, as the server's messages spell it. */
export function join(path: string, key: string): string {
  return path === '' ? key : `${path}.${key}`;
}
