import { at, equal, isObject, put, type Json, type JsonObject } from '../../values/json.ts';
import { pointerKeys } from '../../values/paths.ts';
import { fail } from './error.ts';

type Container = JsonObject | Json[];
type Operation = (document: Json, path: string, operation: JsonObject) => Json;

// The server's library departs from RFC 6902: a missing key reads as null, so it can be replaced, tested and copied,
// and a negative index counts from the end.
const OPERATIONS = new Map<string, Operation>([
  ['add', (document, path, { value = null }) => edit(document, path, 'add', (parent, key) => add(parent, key, value))],
  ['remove', (document, path) => edit(document, path, 'remove', remove)],
  ['replace', replace],
  ['test', test],
  ['copy', (document, path, operation) => transfer(document, path, operation, 'copy')],
  ['move', (document, path, operation) => transfer(document, path, operation, 'move')],
]);

/** Applies all the operations or throws. The result shares what they did not touch. */
export function jsonPatch(document: Json, operations: JsonObject[]): Json {
  return operations.reduce<Json>((result, operation) => {
    const name = typeof operation.op === 'string' ? operation.op : 'unknown';
    const apply = OPERATIONS.get(name) ?? fail(`Unexpected kind: ${name}`);
    if (typeof operation.path !== 'string') fail(`${name} operation failed to decode path: missing value`);
    return apply(result, operation.path, operation);
  }, document);
}

function replace(document: Json, path: string, { value = null }: JsonObject): Json {
  if (path === '') return isContainer(value) ? value : fail('replace operation value must be object or array');
  return edit(document, path, 'replace', (parent, key) => set(parent, key, value));
}

function test(document: Json, path: string, { value = null }: JsonObject): Json {
  const found = path === '' ? document : read(document, path, 'test');
  return equal(found, value) ? document : fail(`testing value ${path} failed: test failed`);
}

function transfer(document: Json, path: string, { from }: JsonObject, name: 'copy' | 'move'): Json {
  if (typeof from !== 'string') fail(`${name} operation failed to decode from: missing value`);
  const value = read(document, from, name);
  const rest = name === 'move' ? edit(document, from, name, remove) : document;
  return edit(rest, path, name, (parent, key) => add(parent, key, value));
}

function read(document: Json, path: string, name: string): Json {
  let found: Json = null;
  edit(document, path, name, (parent, key) => {
    found = child(parent, key) ?? null;
    if (Array.isArray(parent)) indexIn(parent, key);
    return parent;
  });
  return found;
}

function edit(document: Json, path: string, name: string, change: (parent: Container, key: string) => Json): Json {
  const descend = (value: Json | undefined, [key, ...rest]: string[]): Json => {
    if (key === undefined || !isContainer(value)) {
      const shown = name === 'add' || name === 'remove' ? `"${path}"` : path;
      fail(`${name} operation does not apply: doc is missing path: ${shown}: missing value`);
    }
    return rest.length === 0 ? change(value, key) : set(value, key, descend(child(value, key), rest));
  };
  return descend(document, pointerKeys(path));
}

function child(parent: Container, key: string): Json | undefined {
  if (!Array.isArray(parent)) return at(parent, key);
  return /^[-+]?\d+$/.test(key) ? parent.at(Number(key)) : undefined;
}

function set(parent: Container, key: string, value: Json): Container {
  if (Array.isArray(parent)) return parent.with(indexIn(parent, key), value);
  const copy = { ...parent };
  put(copy, key, value);
  return copy;
}

function add(parent: Container, key: string, value: Json): Container {
  if (!Array.isArray(parent)) return set(parent, key, value);
  return parent.toSpliced(key === '-' ? parent.length : indexIn(parent, key, parent.length + 1), 0, value);
}

function remove(parent: Container, key: string): Container {
  if (Array.isArray(parent)) return parent.toSpliced(indexIn(parent, key), 1);
  if (at(parent, key) === undefined) fail(`Unable to remove nonexistent key: ${key}: missing value`);
  const copy = { ...parent };
  delete copy[key];
  return copy;
}

function indexIn(list: Json[], key: string, length = list.length): number {
  const index = /^[-+]?\d+$/.test(key) ? Number(key) : NaN;
  if (!(index >= -length && index < length)) fail(`Unable to access invalid index: ${key}: invalid index referenced`);
  return index < 0 ? index + length : index;
}

function isContainer(value: Json | undefined): value is Container {
  return isObject(value) || Array.isArray(value);
}
