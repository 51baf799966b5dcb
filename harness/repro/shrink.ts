import { at, entries, isObject, type KubeObject } from '../../fakes/values/json.ts';
import { comparable } from '../objects/compare.ts';
import { withValue } from '../../fakes/values/paths.ts';

const MOST_RUNS = 150;
const ESSENTIAL = /^(apiVersion|kind|metadata(\/name|\/namespace)?)$/;

/** Drops the objects, and then the fields, that the failure does not need. `kept` objects only lose their bookkeeping. */
export async function shrink(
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
  async function dropObjects(objects: KubeObject[]): Promise<void> {
    const dropped = new Set(objects);
    if (objects.length === 0 || runs > MOST_RUNS) return;
    if ((await accept(smallest.filter((object) => !dropped.has(object)))) || objects.length === 1) return;
    await dropObjects(objects.slice(0, objects.length >> 1));
    await dropObjects(objects.slice(objects.length >> 1));
  }

  await dropObjects(state);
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
