import type { Json } from '../../values/json.ts';
import type { Schema } from './schema.ts';

/**
 * Go structs by name, each a list of `names[mark][:type][=default]`, where the names are separated by commas.
 *
 * - mark: `?` a pointer, whose zero value is kept; `!` written even when zero; `*` required, and null when unset.
 * - type: a string unless it names a scalar, a struct or `any`; `(A|B)` an enum; `{}T` a map; `[]T` an atomic list;
 *   `[key]T` or `[key,key]T` a list merged on those keys; `[set]` a merged list of strings.
 *   It may end in `^` (owned as a whole), `+` (a union) or `~` (replaced as a whole by a strategic merge patch).
 * - On their own: `^` makes the struct atomic, `...` lets it keep fields that are not listed, `...Other` embeds a struct.
 */
export type Structs = Record<string, string>;

const ANY: Schema = { type: 'object', zero: 'kept', 'x-kubernetes-preserve-unknown-fields': true };
const SCALARS: Record<string, Schema> = {
  '': { type: 'string', goType: 'string' },
  bool: { type: 'boolean', goType: 'bool' },
  int: { type: 'integer', goType: 'int32' },
  long: { type: 'integer', goType: 'int64' },
  bytes: { type: 'string', goType: '[]uint8' },
  time: { type: 'string', goType: 'Time' },
  microtime: { type: 'string', goType: 'MicroTime' },
  quantity: { goType: 'Quantity', zero: 'kept' },
  intOrString: { goType: 'IntOrString', zero: 'kept' },
  any: ANY,
};
const MARKS: Record<string, Schema> = {
  '?': { zero: 'kept' },
  '!': { zero: 'written' },
  '*': { zero: 'written', nullable: true },
};
const SUFFIXES: Record<string, Schema> = {
  '^': { 'x-kubernetes-map-type': 'atomic' },
  '+': { retainKeys: true },
  '~': { replaced: true },
};

/** Returns a function that compiles a struct the first time that it is asked for. */
export function compiler(structs: Structs): (name: string) => Schema {
  const compiled = new Map<string, Schema>();

  function struct(name: string): Schema {
    const known = compiled.get(name);
    if (known) return known;
    const properties: Record<string, Schema> = {};
    const required: string[] = [];
    const schema: Schema = { type: 'object', goType: name, zero: 'kept', properties, required };
    for (const word of words(name)) {
      const [, names, mark, type = '', initial] = /^([\w,]+)([?!*])?(?::([^=]*))?(?:=(.*))?$/.exec(word) ?? [];
      if (names === undefined) Object.assign(schema, SUFFIXES[word] ?? ANY);
      for (const key of names?.split(',') ?? []) {
        const field = { ...parse(type), ...MARKS[mark ?? ''] };
        properties[key] = initial === undefined ? field : { ...field, default: literal(initial) };
        if (mark === '*') required.push(key);
      }
    }
    compiled.set(name, schema);
    return schema;
  }

  function words(name: string): string[] {
    const row = structs[name];
    if (row === undefined) throw new Error(`The schema has no struct ${name}`);
    return row.split(/\s+/).flatMap((word) => (/^\.\.\.\w/.test(word) ? words(word.slice(3)) : word));
  }

  function parse(type: string): Schema {
    const suffix = SUFFIXES[type.slice(-1)];
    if (suffix) return { ...parse(type.slice(0, -1)), ...suffix };
    if (type.startsWith('{}')) return { type: 'object', additionalProperties: parse(type.slice(2)) };
    if (type.startsWith('(')) return { ...SCALARS[''], enum: type.slice(1, -1).split('|') };
    const [, keys, item = ''] = /^\[(.*?)\](.*)$/.exec(type) ?? [];
    return keys === undefined
      ? (SCALARS[type] ?? struct(type))
      : { type: 'array', items: parse(item), ...merging(keys) };
  }

  return struct;
}

function merging(keys: string): Schema {
  if (keys === '') return {};
  if (keys === 'set') return { 'x-kubernetes-list-type': 'set', mergeKey: '' };
  const names = keys.split(',');
  return { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': names, mergeKey: names[0] };
}

function literal(text: string): Json {
  return /^(\d+|true|false|\{\})$/.test(text) ? (JSON.parse(text) as Json) : text;
}
