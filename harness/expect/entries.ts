import type { ListCheck } from '../case/schema-expect.ts';
import { type Failure, shown } from './failure.ts';

export interface Entries<T> {
  /** As in "no warning has ...". */
  noun: string;
  items: T[];
  matches(item: T, wanted: string): boolean;
  show(item: T): string;
}

/** Checks a list of warnings, needs-attention entries or changed objects. */
export function checkEntries<T>(
  { includes = [], excludes = [], exactly }: ListCheck<string>,
  list: Entries<T>,
): Failure[] {
  const { noun, items } = list;
  const actual = items.length === 0 ? 'none' : items.map((item) => list.show(item)).join('\n');
  const isPresent = (wanted: string) => items.some((item) => list.matches(item, wanted));
  const failures: Failure[] = [
    ...includes
      .filter((wanted) => !isPresent(wanted))
      .map((wanted) => ({ path: [], message: `no ${noun} has ${shown(wanted)}`, expected: wanted, actual })),
    ...excludes.filter(isPresent).map((wanted) => ({
      path: [],
      message: `a ${noun} has ${shown(wanted)}`,
      expected: `none with ${wanted}`,
      actual,
    })),
  ];
  if (exactly && !matchOneToOne(items, exactly, (item, wanted) => list.matches(item, wanted))) {
    failures.push({
      path: [],
      message: `not exactly one ${noun} for each expected`,
      expected: exactly.join('\n') || 'none',
      actual,
    });
  }
  return failures;
}

/** Whether each item can have a wish of its own, with none left over. */
function matchOneToOne<T>(items: T[], wishes: string[], matches: (item: T, wish: string) => boolean): boolean {
  const holders = new Map<number, T>();
  const place = (item: T, tried: Set<number>): boolean =>
    wishes.some((wish, i) => {
      if (tried.has(i) || !matches(item, wish)) return false;
      tried.add(i);
      if (holders.has(i) && !place(holders.get(i) as T, tried)) return false;
      holders.set(i, item);
      return true;
    });
  return items.length === wishes.length && items.every((item) => place(item, new Set()));
}
