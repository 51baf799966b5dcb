import { groupBy } from '../../../../fakes/values/groups.ts';
import type { Observation } from './document.ts';

/** One observation for all those that say the same, with all their objects. */
export function mergeAlike(rows: Observation[]): Observation[] {
  return groupBy(rows, ({ type, message, migration }) => [type, message, migration].join('\n')).map((alike) => ({
    ...alike[0],
    objects: [...new Set(alike.flatMap(({ objects }) => objects))],
  }));
}
