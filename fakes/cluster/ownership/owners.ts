import { byBytes } from '../../go/order.ts';
import { objectAt, objectsAt, textAt, withValue } from '../../values/paths.ts';
import { at, entries, isObject, put, type Json, type JsonObject } from '../../values/json.ts';
import { step, stepsOf, type OwnedPath } from './parts.ts';

/** One entry of `metadata.managedFields`. */
export interface Owner {
  manager: string;
  operation: string;
  apiVersion: string;
  subresource: string;
  time: string;
  fields: ReadonlySet<OwnedPath>;
}

// A write leaves most owners as they were, so the conversion of their fields is cached in both directions.
const SETS = new WeakMap<JsonObject, Owner['fields']>();
const TREES = new WeakMap<Owner['fields'], JsonObject>();

export function ownersOf(object: JsonObject): Owner[] {
  return objectsAt(object, 'metadata.managedFields').map((entry) => ({
    manager: textAt(entry, 'manager'),
    operation: textAt(entry, 'operation'),
    apiVersion: textAt(entry, 'apiVersion'),
    subresource: textAt(entry, 'subresource'),
    time: textAt(entry, 'time'),
    fields: fieldsIn(objectAt(entry, 'fieldsV1')),
  }));
}

export function withOwners<T extends JsonObject>(object: T, owners: Owner[]): T {
  const managedFields = owners
    .filter(({ fields }) => fields.size > 0)
    .sort(serverOrder)
    .map(({ fields, ...names }) => ({
      ...Object.fromEntries(Object.entries(names).filter(([, text]) => text !== '')),
      fieldsType: 'FieldsV1',
      fieldsV1: TREES.get(fields) ?? tree(fields),
    }));
  return withValue(object, 'metadata.managedFields', managedFields.length > 0 ? managedFields : undefined);
}

/** An applier is one owner in every version; an updater is one for each. */
export function isSameOwner(a: Omit<Owner, 'fields'>, b: Omit<Owner, 'fields'>): boolean {
  const sameVersion = a.operation === 'Apply' || a.apiVersion === b.apiVersion;
  return a.manager === b.manager && a.operation === b.operation && a.subresource === b.subresource && sameVersion;
}

function serverOrder(a: Owner, b: Owner): number {
  const keys = ['operation', 'time', 'manager', 'apiVersion', 'subresource'] as const;
  return keys.reduce((order, key) => order || byBytes(a[key], b[key]), 0);
}

function fieldsIn(root: JsonObject): Owner['fields'] {
  const fields = SETS.get(root) ?? new Set(pathsIn(root, ''));
  SETS.set(root, fields);
  TREES.set(fields, root);
  return fields;
}

function pathsIn(node: Json | undefined, path: OwnedPath): OwnedPath[] {
  const children = isObject(node) ? entries(node) : [];
  if (children.length === 0) return path === '' ? [] : [path];
  return children.flatMap(([name, child]) => (name === '.' ? path : pathsIn(child, step(path, name))));
}

/** A field that is owned and also has owned fields in it says so with the key `.`. */
function tree(fields: Owner['fields']): JsonObject {
  const root: JsonObject = {};
  const members = new Set<JsonObject>();
  for (const path of [...fields].sort()) {
    let node = root;
    for (const name of stepsOf(path)) {
      if (members.has(node)) node['.'] = {};
      if (!at(node, name)) put(node, name, {});
      node = node[name] as JsonObject;
    }
    members.add(node);
  }
  SETS.set(root, fields);
  return root;
}
