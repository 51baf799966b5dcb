import { inParallel } from '../../../system/jobs.ts';
import { halve } from '../../../repro/shrink.ts';

/** How many runs may go into narrowing down items that fail only together. */
const JOINT_RUNS = 100;

type Fails<T> = (items: T[]) => Promise<boolean>;

interface Bisection<T> {
  /** Each is a set of items that fails by itself. Most sets have one item. */
  culprits: T[][];
  /** Whether the other items pass together. */
  restPasses: boolean;
}

/** Finds every culprit among items that fail together. A half that passes is run once and never again. */
export async function bisect<T>(items: T[], fails: Fails<T>, jobs: number): Promise<Bisection<T>> {
  const culprits: T[][] = [];
  let rest = items;
  do {
    for (let failing = [rest]; failing.length > 0;) {
      const halved = failing.map((part) => ({ part, halves: part.length > 1 ? halve(part) : [] }));
      const all = halved.flatMap(({ halves }) => halves);
      const results = await inParallel(all, jobs, fails);
      failing = all.filter((_, i) => results[i]);
      const failed = new Set(failing);
      for (const { part, halves } of halved)
        if (!halves.some((half) => failed.has(half))) culprits.push(await narrow(part, fails));
    }
    const blamed = new Set(culprits.flat());
    rest = items.filter((item) => !blamed.has(item));
    // Items that fail only together may exceed a size limit. Searching on would blame one random set after another.
    if (culprits.some(({ length }) => length > 1)) return { culprits, restPasses: !(await fails(rest)) };
  } while (rest.length > 0 && (await fails(rest)));
  return { culprits, restPasses: true };
}

/** The fewest items that still fail. Each half passes by itself, so some items of both halves are needed. */
async function narrow<T>(items: T[], fails: Fails<T>): Promise<T[]> {
  let runs = 0;
  async function needed(candidates: T[], context: T[], mayBeInOneHalf: boolean): Promise<T[]> {
    if (candidates.length < 2 || runs >= JOINT_RUNS) return candidates;
    const [left, right] = halve(candidates);
    for (const half of mayBeInOneHalf ? [left, right] : []) {
      runs += 1;
      if (await fails([...context, ...half])) return needed(half, context, true);
    }
    const ofLeft = await needed(left, [...context, ...right], true);
    return [...ofLeft, ...(await needed(right, [...context, ...ofLeft], true))];
  }
  return needed(items, [], false);
}
