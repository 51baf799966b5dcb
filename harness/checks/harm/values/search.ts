import { equal, type JsonObject, type KubeObject } from '../../../../fakes/values/json.ts';
import { valueAt } from '../../../../fakes/values/paths.ts';
import type { Chart } from '../../../charts/load.ts';
import { identity } from '../../../objects/reference.ts';
import { cached } from '../../../system/cached.ts';
import { renderedObjects, type Rendering } from '../../../upgrade/rendering.ts';
import { among, except, type Fact, type Facts, factsOf, fieldsIn, kindAndName, withoutVersions } from './facts.ts';
import { defaultsOf, type Leaf, leavesOf, valuesShape, withoutOwnName } from './leaves.ts';
import { isReplaced, newKeyOf } from './new-key.ts';
import { halves, isUndone, ValueTrials } from './trials.ts';

/** A value that the old chart read, and the new one does not. */
export interface IgnoredValue {
  path: string[];
  /** What has become of the things that it set. Only a render of the old chart can tell. */
  effect: 'undone' | 'kept' | 'unknown';
  /** One of the fields that it set. */
  example?: Fact;
  /** The key under which the new chart does the same with it. */
  movedTo?: string[];
}

/** What differs between two manifests, but for the versions that no value names. */
interface Difference {
  gone: Facts;
  come: Facts;
}

const ANSWERS = new WeakMap<Chart, Map<string, Promise<IgnoredValue[]>>>();

/** Releases share one search if they have the same charts and shape of values, and the same fields change. */
export async function ignoredValuesOf(rendering: Rendering): Promise<IgnoredValue[]> {
  const { release, charts, values, previous } = rendering;
  const isStillSet = ({ path, value }: Leaf) => valueAt(values, path) !== undefined && !equal(value, {});
  const leaves = leavesOf(previous?.config ?? {}).filter(isStillSet);
  if (leaves.length === 0 || charts.old?.digest === charts.new.digest) return [];
  const [before, after] = [renderedObjects(previous), await rendering.objects()];
  if (after === undefined) return [];
  const names = new Set(before.map(kindAndName));
  const kept = new Set(after.map(kindAndName).filter((name) => names.has(name)));
  const only = (own: KubeObject[], others: KubeObject[]) => {
    const byName = new Map(others.map((object) => [identity(object), object]));
    return own.filter((object) => !equal(object, byName.get(identity(object))));
  };
  const changed = differenceOf(factsOf(only(before, after), kept), factsOf(only(after, before), kept), values);
  const dropped = leaves.filter(({ path }) => isDropped(path, rendering));
  if (changed.gone.size + changed.come.size + dropped.length === 0) return [];

  const fields = [changed.gone, changed.come].map((facts) => [...new Set(fieldsIn(facts))]);
  const key = valuesShape(rendering) + withoutOwnName(fields.join('\n'), release);
  const answers = cached(ANSWERS, charts.new, () => new Map<string, Promise<IgnoredValue[]>>());
  return cached(answers, key, () => search(new ValueTrials(rendering, kept), leaves, dropped, changed));
}

async function search(trials: ValueTrials, leaves: Leaf[], dropped: Leaf[], changed: Difference) {
  const [old, now] = await Promise.all([trials.oldFacts(), trials.facts()]);
  if (now === undefined) return [];
  const others = leaves.filter((leaf) => !dropped.includes(leaf));
  const isChanged = changed.gone.size + changed.come.size > 0;
  const showsInChange = ({ value }: Leaf) =>
    typeof value === 'string' && [...changed.gone.values()].some(({ text }) => text && text === value);
  const suspects = old && isChanged ? await behindChanges(trials, others, old, now) : others.filter(showsInChange);
  const unread = await Promise.all([dropped, suspects].map((each) => trials.unread(each)));

  const found: IgnoredValue[] = [];
  const influences = await Promise.all(unread.flat().map((leaf) => trials.influence(leaf)));
  for (const [i, { path }] of unread.flat().entries()) {
    const influence = influences[i];
    if (influence === undefined) found.push({ path, effect: isChanged ? 'unknown' : 'kept' });
    else if (isUndone(influence, now) && !(await isReplaced(path, influence, trials))) {
      const [example] = [...except(influence.added, now).values(), ...among(influence.removed, now).values()];
      found.push({ path, effect: 'undone', example, movedTo: await newKeyOf(path, influence, trials, found) });
    } else if (influence.added.size + influence.removed.size > 0) found.push({ path, effect: 'kept' });
  }
  return found;
}

/** Halves the values down to those that set, in the old chart, something that the upgrade changes. */
async function behindChanges(trials: ValueTrials, leaves: Leaf[], old: Facts, now: Facts): Promise<Leaf[]> {
  const { values } = trials.rendering;
  const { gone, come } = differenceOf(old, now, values);
  const grown = new Set([...come.values()].flatMap(({ kind, name }) => (name ? `${kind}/${name}` : [])));
  async function within(group: Leaf[]): Promise<Leaf[]> {
    if (group.length === 0) return [];
    const facts = await trials.oldFacts(group);
    if (facts) {
      const other = withoutVersions(facts, values);
      const objects = new Set([...facts.values()].map(({ kind, name }) => `${kind}/${name}`));
      // Where one value switches an object on, leaving it out hides what the others have kept out of that object.
      const isHidden = group.length > 1 && [...grown].some((name) => !objects.has(name));
      const isAdded = isHidden || except(come, other).size < come.size;
      const lost = except(gone, other);
      if (!isAdded && (lost.size === 0 || except(lost, withoutVersions(await trials.oldNoise(), values)).size === 0))
        return [];
    }
    return group.length === 1 ? group : (await Promise.all(halves(group).map(within))).flat();
  }
  const switches = leaves.filter(({ value }) => value === true);
  return (await Promise.all([switches, leaves.filter(({ value }) => value !== true)].map(within))).flat();
}

function differenceOf(before: Facts, after: Facts, values: JsonObject): Difference {
  const [old, now] = [withoutVersions(before, values), withoutVersions(after, values)];
  return { gone: except(old, now), come: except(now, old) };
}

/** Whether the old chart names a key or has a default for it, and the new one does not. */
function isDropped(path: string[], { charts, previous }: Rendering): boolean {
  // Of a chart with dependencies, helm stores the user's values among the defaults.
  const stored = previous?.chart?.metadata?.dependencies ? undefined : previous?.chart?.values;
  const [old, now] = [charts.old ? defaultsOf(charts.old) : stored, defaultsOf(charts.new)];
  return path.some((key, i) => {
    const start = path.slice(0, i + 1);
    if (valueAt(now, start) !== undefined) return false;
    const isWord = /^\w+$/.test(key);
    return (
      valueAt(old, start) !== undefined ||
      (isWord && !charts.new.loaded.mentions(key) && charts.old?.loaded.mentions(key))
    );
  });
}
