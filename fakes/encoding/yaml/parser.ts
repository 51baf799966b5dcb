import { entries, isObject, put, type Json, type JsonObject } from '../../values/json.ts';
import { goFloat } from '../../go/float.ts';
import { goJson } from '../../go/json.ts';
import { DocumentError, MAX_ALIASED_VALUES, MAX_NESTING, type RepeatedKey, TOO_DEEP } from '../document-error.ts';
import type { Cursor } from './cursor.ts';
import { OLD_BOOLEAN, resolvePlain, tagOf, timeOf } from './resolve.ts';
import { Scanner, type Token } from './scanner.ts';

/** Where each key of a mapping, or item of a list, stands in the text. */
export type Offsets = Map<object, Map<string, number>>;

export interface Strictness {
  /** Go passes over whatever follows the document, such as lines that are indented less than its first. */
  refusesRest?: boolean;
  /** To be filled in. A repeated key is then an error, where Go takes the last. */
  offsets?: Offsets;
  onRepeatedKey?: (repeat: RepeatedKey) => void;
  /** Reads it as kustomize does: with the scalars of YAML 1.2, and only text for a key. */
  isKustomize?: boolean;
}

// eslint-disable-next-line no-control-regex -- these are the characters that YAML forbids.
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]/;
/** The tags that a text must bear out. Any other makes it a string. */
const TYPED_TAGS = ['!!bool', '!!float', '!!int', '!!null', '!!timestamp'];
const BASE64 = /^([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

/** The first document of a text, as go-yaml decodes it and sigs.k8s.io/yaml turns it into JSON. Aliases share a value. */
export function parseDocument(cursor: Cursor, strictness: Strictness): Json {
  const { refusesRest, offsets, onRepeatedKey, isKustomize } = strictness;
  const scanner = new Scanner(cursor);
  const anchors = new Map<string, { value: Json; size: number; height: number } | 'open'>();
  const merging = new Set<JsonObject>();
  let [values, aliased, deepest] = [0, 0, 0];
  /** Whether the last scalar would merge as a key, were it `<<`. */
  let mayMerge = false;
  /** Whether kustomize takes the last scalar for a time. */
  let isTime = false;
  const control = cursor.text.search(CONTROL);
  if (control !== -1) cursor.fail('control characters are not allowed', 'value', control);
  const hasDirective = accept('%');
  if (!accept('---') && hasDirective) unexpected('<document start>');
  const root = nodeBefore(['end', '---', '...'], 0);
  if (!accept('...')) scanner.peek();
  return refusesRest && !accept('end') ? unexpected('<document start>') : root;

  function accept(kind: Token['kind']): boolean {
    return scanner.peek().kind === kind && Boolean(scanner.next());
  }

  function unexpected(what: string): never {
    return cursor.fail(`did not find expected ${what}`, 'parser', scanner.peek().offset);
  }

  /** A node, or null if one of these tokens comes first. */
  function nodeBefore(enders: Token['kind'][], depth: number, mayBeFlush = false): Json {
    return enders.includes(scanner.peek().kind) ? null : node(depth, mayBeFlush);
  }

  /** The list under a key may be flush with that key. */
  function node(depth: number, mayBeFlush = false): Json {
    const { kind, offset } = scanner.peek();
    if (kind === '*') return expand(scanner.next(), depth);
    if (depth > MAX_NESTING) cursor.fail(TOO_DEEP, 'value', offset);
    const first = property('&');
    const tag = property('!');
    const anchor = first ?? property('&');
    const valuesBefore = values++;
    const deepestBefore = deepest;
    deepest = depth;
    if (anchor) anchors.set(anchor, 'open');
    let value = content(tag, depth + 1, mayBeFlush);
    if (value === undefined)
      value = anchor || tag ? scalar({ kind: 'plain', text: '', offset }, tag) : unexpected('node content');
    if (anchor && anchors.get(anchor) === 'open')
      anchors.set(anchor, { value, size: values - valuesBefore, height: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return value;
  }

  function property(sign: '&' | '!'): string | undefined {
    return scanner.peek().kind === sign ? scanner.next().text : undefined;
  }

  function content(tag: string | undefined, depth: number, mayBeFlush: boolean): Json | undefined {
    const { kind } = scanner.peek();
    if (kind === 'plain' || kind === 'string') return scalar(scanner.next(), tag);
    if (accept('map')) return blockMapping(depth);
    if (accept('{')) return flow({}, '}', (map) => pair(map, [',', '}'], depth));
    if (accept('[')) return flow<Json[]>([], ']', (list) => item(list, scanner.peek(), flowItem(depth)));
    if (kind === '-' && mayBeFlush) return blockList(depth);
    if (!accept('list')) return undefined;
    const list = blockList(depth);
    return accept('dedent') ? list : unexpected("'-' indicator");
  }

  function blockList(depth: number): Json[] {
    const list: Json[] = [];
    while (scanner.peek().kind === '-') item(list, scanner.next(), nodeBefore(['-', '?', ':', 'dedent'], depth));
    return list;
  }

  function blockMapping(depth: number): JsonObject {
    const map: JsonObject = {};
    while (scanner.peek().kind === '?') pair(map, ['?', ':', 'dedent'], depth, true);
    return accept('dedent') ? map : unexpected('key');
  }

  function flow<T>(collection: T, closer: ']' | '}', read: (collection: T) => void): T {
    while (!accept(closer)) {
      read(collection);
      if (!accept(',') && scanner.peek().kind !== closer) unexpected(`',' or '${closer}'`);
    }
    return collection;
  }

  function flowItem(depth: number): Json {
    return scanner.peek().kind === '?' ? pair({}, [',', ']'], depth + 1) : node(depth);
  }

  function item(list: Json[], { offset }: Token, value: Json): void {
    offsetsIn(list)?.set(String(list.length), offset);
    list.push(value);
  }

  function pair(map: JsonObject, enders: Token['kind'][], depth: number, inBlock = false): JsonObject {
    const isMarked = accept('?');
    const { kind, offset } = scanner.peek();
    const name = isMarked && kind === ':' ? null : isMarked ? nodeBefore(enders, depth, inBlock) : node(depth);
    const isMerge = name === '<<' && kind !== '*' && mayMerge;
    if (isKustomize && depth > 1 && (typeof name !== 'string' || (isTime && kind !== '*')))
      cursor.fail(`a key that is not text needs quotes: ${goJson(name)}`, 'value', offset);
    if (isKustomize && isMerge && merging.has(map)) cursor.fail('duplicate merge key', 'value', offset);
    const hasValue = isMarked && accept(':') && !enders.includes(scanner.peek().kind);
    // Between braces, kustomize writes a missing value as empty text.
    const value = hasValue ? node(depth, inBlock) : isKustomize && !inBlock ? '' : null;
    if (typeof name === 'object')
      cursor.fail('invalid map key: it must be a string, a number or a boolean', 'value', offset);
    const written = offsetsIn(map);
    if (isMerge) {
      merging.add(map);
      // Go merges in place, so a merge overrides the keys above it. Where keys must be unique, none is lost that way.
      for (const source of [value].flat().reverse()) {
        if (!isObject(source)) cursor.fail('map merge requires map or sequence of maps as the value', 'value', offset);
        for (const [key, merged] of entries(source)) if (!written?.has(key)) put(map, key, merged);
      }
      return map;
    }
    const key = typeof name === 'number' && !Number.isInteger(name) ? goFloat(name) : String(name);
    if (onRepeatedKey && (written?.has(key) ?? (Object.hasOwn(map, key) && !merging.has(map))))
      onRepeatedKey({ key, line: cursor.lineOf(offset), isTop: depth === 1 });
    if (written?.has(key)) cursor.fail(`the key "${key}" is repeated`, 'value', offset);
    written?.set(key, offset);
    if (key === '__proto__') put(map, key, value);
    else map[key] = value;
    return map;
  }

  function offsetsIn(collection: object): Map<string, number> | undefined {
    return offsets?.get(collection) ?? offsets?.set(collection, new Map()).get(collection);
  }

  function expand({ text: name, offset }: Token, depth: number): Json {
    const anchored = anchors.get(name) ?? cursor.fail(`unknown anchor '${name}' referenced`, 'value', offset);
    if (anchored === 'open') return cursor.fail(`anchor '${name}' value contains itself`, 'value', offset);
    values += anchored.size;
    aliased += anchored.size;
    deepest = Math.max(deepest, depth + anchored.height);
    if (aliased > MAX_ALIASED_VALUES) cursor.fail('document contains excessive aliasing', 'value', offset);
    return deepest > MAX_NESTING ? cursor.fail(TOO_DEEP, 'value', offset) : anchored.value;
  }

  function scalar({ kind, text, offset }: Token, tag: string | undefined): Json {
    mayMerge = tag === undefined ? kind === 'plain' : tag === '!' || tag === '!!merge';
    if (tag === '!!binary') {
      if (BASE64.test(text.replace(/[\r\n]/g, ''))) return Buffer.from(text, 'base64').toString();
      cursor.fail('!!binary value contains invalid base64 data', 'value', offset);
    }
    const isTyped = tag !== undefined && TYPED_TAGS.includes(tag);
    const isResolved = isTyped || (tag === undefined && kind === 'plain');
    const time = isKustomize && isResolved ? timeOf(text) : undefined;
    isTime = time !== undefined;
    const value = time ?? (isResolved && !(isKustomize && OLD_BOOLEAN.test(text)) ? resolvePlain(text) : text);
    const own = isTyped ? tagOf(text, tag === '!!timestamp') : tag;
    if (own !== tag && !(own === '!!int' && tag === '!!float'))
      cursor.fail(`cannot decode ${own} \`${text}\` as a ${tag}`, 'value', offset);
    if (typeof value !== 'number' || Number.isFinite(value)) return value;
    const reason = `unsupported value: ${Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf'}`;
    throw new DocumentError(cursor.lineOf(offset), reason, `json: ${reason}`);
  }
}
