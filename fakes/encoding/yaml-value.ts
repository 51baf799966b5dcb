import type { ParsedNode, Scalar, YAMLMap } from 'yaml';
import { entries, isObject, put, type Json, type JsonObject } from '../cluster/value.ts';
import { DocumentError, lineAt, MAX_ALIASED_VALUES, MAX_NESTING, TOO_DEEP } from './document-error.ts';
import { goFloat } from './go-float.ts';
import { yamlLibrary } from './yaml-library.ts';
import { resolvePlain } from './yaml-scalar.ts';
import type { Section } from './yaml-tree.ts';

const TAG = 'tag:yaml.org,2002:';
const TYPED_TAGS = new Set(['int', 'float', 'bool', 'null'].map((name) => TAG + name));

interface Anchored {
  value: Json;
  size: number;
  height: number;
}

/** The value of a syntax tree, as go-yaml decodes it. Aliases share their anchor's value. */
export function valueOf(tree: ParsedNode | null, section: Section, { uniqueKeys }: { uniqueKeys: boolean }): Json {
  const { isAlias, isMap, isScalar } = yamlLibrary();
  const anchors = new Map<string, Anchored | 'open'>();
  let values = 0;
  let aliased = 0;
  let deepest = 0;
  return convert(tree, 0);

  function convert(node: ParsedNode | null, depth: number): Json {
    if (node === null) return null;
    if (isAlias(node)) return expand(node, node.source, depth);
    if (depth > MAX_NESTING) fail(node, TOO_DEEP);
    const [valuesBefore, deepestBefore] = [values++, deepest];
    deepest = depth;
    if (node.anchor) anchors.set(node.anchor, 'open');
    const value = isScalar(node)
      ? scalar(node)
      : isMap(node)
        ? mapping(node, depth + 1)
        : node.items.map((item) => convert(item, depth + 1));
    if (node.anchor) anchors.set(node.anchor, { value, size: values - valuesBefore, height: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return value;
  }

  function expand(node: ParsedNode, name: string, depth: number): Json {
    const anchored = anchors.get(name) ?? fail(node, `unknown anchor '${name}' referenced`);
    if (anchored === 'open') fail(node, `anchor '${name}' value contains itself`);
    values += anchored.size;
    aliased += anchored.size;
    deepest = Math.max(deepest, depth + anchored.height);
    if (aliased > MAX_ALIASED_VALUES) fail(node, 'document contains excessive aliasing');
    if (deepest > MAX_NESTING) fail(node, TOO_DEEP);
    return anchored.value;
  }

  function scalar(node: Scalar.Parsed): Json {
    const value = scalarOf(node);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      const reason = `unsupported value: ${Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf'}`;
      fail(node, reason, `json: ${reason}`);
    }
    if (typeof value === 'string' && TYPED_TAGS.has(node.tag ?? '')) {
      fail(node, `cannot decode !!str \`${value}\` as a ${node.tag?.replace(TAG, '!!')}`);
    }
    return value;
  }

  function mapping(node: YAMLMap.Parsed, depth: number): JsonObject {
    const object: JsonObject = {};
    const written = uniqueKeys ? new Set<string>() : undefined;
    for (const pair of node.items) {
      const name = convert(pair.key, depth);
      const value = convert(pair.value, depth);
      if (typeof name === 'object') fail(pair.key, 'invalid map key: a key must be a string, a number or a boolean');
      if (name === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        // go-yaml merges in place, so a merge overrides the keys above it. Where keys are unique, none is lost that way.
        for (const source of [value].flat().reverse()) {
          if (!isObject(source)) fail(pair.key, 'map merge requires map or sequence of maps as the value');
          for (const [key, item] of entries(source)) if (!written?.has(key)) put(object, key, item);
        }
        continue;
      }
      const key = keyText(name);
      if (written?.has(key)) fail(pair.key, `the key "${key}" is repeated`);
      written?.add(key);
      if (key === '__proto__') put(object, key, value);
      else object[key] = value;
    }
    return object;
  }

  function fail(node: ParsedNode, reason: string, message?: string): never {
    throw new DocumentError(section.linesBefore + lineAt(section.text, node.range[0]), reason, message);
  }
}

/** The JSON key that a scalar becomes. */
export function keyOf(node: Scalar): string {
  return keyText(scalarOf(node));
}

function scalarOf({ source = '', tag, type }: Scalar): null | boolean | number | bigint | string {
  if (tag === `${TAG}binary`) return Buffer.from(source, 'base64').toString();
  return (tag === undefined ? type === 'PLAIN' : TYPED_TAGS.has(tag)) ? resolvePlain(source) : source;
}

function keyText(key: null | boolean | number | bigint | string): string {
  return typeof key === 'number' && !Number.isInteger(key) ? goFloat(key) : String(key);
}
