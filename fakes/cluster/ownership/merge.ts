import type { Schema } from '../schema/schema.ts';
import { isObject, type Json } from '../../values/json.ts';
import { partsOf, step, type Part, type OwnedPath } from './parts.ts';

/** Lays an applied configuration over the live value. */
export function overlay(schema: Schema | undefined, live: Json | undefined, config: Json): Json {
  const was = partsOf(schema, live);
  const is = was && partsOf(schema, config);
  // A null does not change a map or list that has entries.
  if (config === null && live !== undefined && was?.size) return live;
  if (!was || !is || isObject(live) !== isObject(config)) return config;
  const merged = interleave([...was.keys()], [...is.keys()]).map((name): [string, Json] => {
    const [old, part] = [was.get(name), is.get(name)];
    return [name, part ? overlay(part.schema, old?.value, part.value) : old!.value];
  });
  return assemble(config, merged);
}

/** Removes what the applier has stopped naming, unless someone still owns it. */
export function dropAbandoned(
  schema: Schema,
  object: Json,
  last: Iterable<OwnedPath>,
  owned: Iterable<OwnedPath>,
): Json {
  const [wasMine, isOwned] = [coverage(last), coverage(owned)];
  const visit = (schema: Schema | undefined, value: Json, path: OwnedPath): Json => {
    const parts = partsOf(schema, value);
    if (!parts) return value;
    const kept = [...parts].flatMap(([name, part]): [string, Json][] => {
      const inner = step(path, name);
      if (wasMine.has(inner, part) && !isOwned.has(inner, part)) return [];
      return [[name, wasMine.parents.has(inner) ? visit(part.schema, part.value, inner) : part.value]];
    });
    // A map or list that is left empty becomes null, which a CRD's schema may then refuse.
    return kept.length > 0 ? assemble(value, kept) : null;
  };
  return visit(schema, object, '');
}

/** A struct's field counts as owned when anything in it is. */
function coverage(paths: Iterable<OwnedPath>) {
  const members = new Set(paths);
  const parents = new Set(
    [...members].flatMap((path) => [...path.matchAll(/","[fkv]:/g)].map(({ index }) => path.slice(0, index + 1))),
  );
  return { parents, has: (path: OwnedPath, { named }: Part) => members.has(path) || (named && parents.has(path)) };
}

/** The applied items take the applied order; the others stay after the items that they followed. */
function interleave(live: string[], applied: string[]): string[] {
  const [inLive, inApplied] = [new Set(live), new Set(applied)];
  const shared = applied.filter((name) => inLive.has(name));
  const result: string[] = [];
  let [nextShared, nextApplied] = [0, 0];
  for (const name of live) {
    if (!inApplied.has(name)) result.push(name);
    if (name !== shared[nextShared]) continue;
    nextShared++;
    while (result.at(-1) !== name) result.push(applied[nextApplied++]!);
  }
  return [...result, ...applied.slice(nextApplied)];
}

function assemble(like: Json, parts: [string, Json][]): Json {
  if (!isObject(like)) return parts.map(([, value]) => value);
  return Object.fromEntries(parts.map(([name, value]) => [name.slice('f:'.length), value]));
}
