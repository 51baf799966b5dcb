import { inParallel } from '../../../system/jobs.ts';

/** How many runs may go into narrowing down items that fail only together. */
const JOINT_RUNS = 100;

export type Fails<T> = (items: T[]) => Promise<boolean>;

export interface Bisection<T> {
  /** Most often each is one item that fails alone. */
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
    // A limit on the whole, such as an annotation's size, would blame one arbitrary part after another.
    if (culprits.some(({ length }) => length > 1)) return { culprits, restPasses: !(await fails(rest)) };
  } while (rest.length > 0 && (await fails(rest)));
  return { culprits, restPasses: true };
}

function halve<T>(items: T[]): [T[], T[]] {
  return [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
}

/** Both halves pass, so each holds something that the failure needs. */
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
