import { distinct } from '../../../../fakes/values/groups.ts';
import { equal, isObject } from '../../../../fakes/values/json.ts';
import { dottedPath, valueAt, withValue } from '../../../../fakes/values/paths.ts';
import type { Rendering } from '../../../upgrade/rendering.ts';
import { except, fieldsIn } from './facts.ts';
import { defaultsOf, leavesOf } from './leaves.ts';
import { type Influence, isUndone, type ValueTrials, withoutLeaf } from './trials.ts';

/** Each guess costs a render. */
const MOST_GUESSES = 3;

/** The key under which the new chart does with a value what the old one did. `known` are the values that went before. */
export async function newKeyOf(
  path: string[],
  influence: Influence,
  trials: ValueTrials,
  known: { path: string[]; movedTo?: string[] }[],
): Promise<string[] | undefined> {
  const { values, charts } = trials.rendering;
  const besideSiblings = known.flatMap(({ path: other, movedTo }) =>
    movedTo && equal(other.slice(0, -1), path.slice(0, -1)) ? [[...movedTo.slice(0, -1), path.at(-1)!]] : [],
  );
  // A value may count only once the switch beside it has moved too.
  const moved = known.reduce(
    (all, each) => (each.movedTo ? withValue(all, each.movedTo, valueAt(values, each.path)) : all),
    values,
  );
  const rest = withoutLeaf(moved, path);
  const isFree = (key: string[]) =>
    valueAt(values, key) === undefined && key.every((_, i) => isObject(valueAt(values, key.slice(0, i)) ?? {}));
  const guesses = distinct([...besideSiblings, ...likelyKeys(path, charts)], dottedPath).filter(isFree);
  for (const key of guesses.slice(0, MOST_GUESSES)) {
    const facts = await trials.facts({ values: withValue(rest, key, valueAt(values, path)) });
    if (facts && !isUndone(influence, facts)) return key;
  }
  return undefined;
}

/** Whether the user has set a new key of a like name, which now decides each field that the old one has lost. */
export async function isReplaced(path: string[], { added }: Influence, trials: ValueTrials): Promise<boolean> {
  const { values, charts } = trials.rendering;
  const isNewlySet = (key: string[]) =>
    valueAt(values, key) !== undefined && valueAt(charts.old && defaultsOf(charts.old), key) === undefined;
  const now = (await trials.facts())!;
  const lost = fieldsIn(except(added, now));
  for (const key of lost.length > 0 ? likelyKeys(path, charts).filter(isNewlySet).slice(0, MOST_GUESSES) : []) {
    const other = await trials.factsWithout({ path: key, value: valueAt(values, key)! });
    const decided = new Set(other && fieldsIn(except(now, other)));
    if (lost.every((field) => decided.has(field))) return true;
  }
  return false;
}

/** The keys of the new values.yaml that end like the old one, or are new and have its default. The most alike come first. */
function likelyKeys(path: string[], charts: Rendering['charts']): string[][] {
  const old = charts.old && defaultsOf(charts.old);
  const [words, fallback] = [wordsOf(path), valueAt(old, path)];
  const guesses = leavesOf(defaultsOf(charts.new)).flatMap(({ path: key, value }) => {
    const isNew = valueAt(old, key) === undefined;
    // A map with no keys takes any, as `podAnnotations` does.
    const depth = equal(value, {}) ? path.lastIndexOf(key.at(-1)!) : -1;
    const whole = depth < 0 ? key : [...key, ...path.slice(depth + 1)];
    const own = wordsOf(whole);
    if (own.at(-1) !== words.at(-1) && !(isNew && fallback && equal(value, fallback))) return [];
    const shared = own.filter((word) => words.includes(word)).length;
    return {
      key: whole,
      score: shared + Number(isNew) + Number(whole.at(-1) === path.at(-1)) - (own.length - shared) / 4,
    };
  });
  return guesses.sort((a, b) => b.score - a.score).map(({ key }) => key);
}

function wordsOf(path: string[]): string[] {
  return path
    .flatMap((key) => key.split(/(?<=[a-z])(?=[A-Z])|[\W_]+/))
    .map((word) => word.toLowerCase().replace(/s$/, ''));
}
