import type { ListCheck } from '../../case/schema/expect.ts';
import { type Failure, mismatch, shown } from '../failure.ts';

interface Entries<T> {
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
  const failures = [
    ...includes
      .filter((wanted) => !isPresent(wanted))
      .map((wanted) => mismatch([], `no ${noun} has ${shown(wanted)}`, wanted, actual)),
    ...excludes
      .filter(isPresent)
      .map((wanted) => mismatch([], `a ${noun} has ${shown(wanted)}`, `none with ${wanted}`, actual)),
  ];
  if (exactly && !matchOneToOne(items, exactly, (item, wanted) => list.matches(item, wanted)))
    failures.push(mismatch([], `not exactly one ${noun} for each expected`, exactly.join('\n') || 'none', actual));
  return failures;
}

/** Whether items and phrases can be paired so that each item matches its own phrase, with none left over. */
function matchOneToOne<T>(items: T[], phrases: string[], matches: (item: T, phrase: string) => boolean): boolean {
  const paired = new Map<number, T>();
  const place = (item: T, tried: Set<number>): boolean =>
    phrases.some((phrase, i) => {
      if (tried.has(i) || !matches(item, phrase)) return false;
      tried.add(i);
      if (paired.has(i) && !place(paired.get(i) as T, tried)) return false;
      paired.set(i, item);
      return true;
    });
  return items.length === phrases.length && items.every((item) => place(item, new Set()));
}
