import { at, entries, isObject, type KubeObject } from '../../fakes/values/json.ts';
import { comparable } from '../objects/compare.ts';
import { withValue } from '../../fakes/values/paths.ts';

const MOST_RUNS = 150;
const ESSENTIAL = /^(apiVersion|kind|metadata(\/name|\/namespace)?)$/;

/** Drops the objects, then the fields, that a failure does not need. `kept` objects lose only server-set metadata. */
export async function shrinkState(
  state: KubeObject[],
  kept: KubeObject[],
  stillFails: (state: KubeObject[]) => Promise<boolean>,
): Promise<KubeObject[]> {
  let smallest = [...kept, ...state];
  let runs = 0;
  async function accept(candidate: KubeObject[]): Promise<boolean> {
    if (++runs > MOST_RUNS || !(await stillFails(candidate))) return false;
    smallest = candidate;
    return true;
  }

  await dropObjects(state, MOST_RUNS, (objects) => {
    const dropped = new Set(objects);
    return accept(smallest.filter((object) => !dropped.has(object)));
  });
  await accept(smallest.map(comparable));
  for (let i = kept.length; i < smallest.length && runs < MOST_RUNS; i += 1) {
    // Breadth first, so that one run drops a whole branch.
    const paths: string[][] = [[]];
    for (const path of paths) {
      const object = smallest[i] as KubeObject;
      const mayGo = path.length > 0 && !ESSENTIAL.test(path.join('/'));
      if (mayGo && (await accept(smallest.with(i, withValue(object, path, undefined))))) continue;
      const value = at(object, ...path);
      if (isObject(value) && runs < MOST_RUNS) for (const [key] of entries(value)) paths.push([...path, key]);
    }
  }
  return smallest;
}

/** Calls `tryToDrop` with all the objects. Whenever it answers false, the first half is tried, and then the second. */
export async function dropObjects(
  objects: KubeObject[],
  mostTries: number,
  tryToDrop: (objects: KubeObject[]) => Promise<boolean>,
): Promise<void> {
  const pending = objects.length > 0 ? [objects] : [];
  for (let tries = 0, part; tries < mostTries && (part = pending.shift()); tries += 1) {
    if (!(await tryToDrop(part)) && part.length > 1) pending.unshift(...halve(part));
  }
}

export function halve<T>(items: T[]): [T[], T[]] {
  return [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
}
