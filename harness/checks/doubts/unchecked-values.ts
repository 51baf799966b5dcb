import { dottedPath, valueAt } from '../../../fakes/values/paths.ts';
import { doubtCheck, outcomesOf, type Reason } from '../check.ts';
import { leavesOf } from '../harm/values/leaves.ts';

const REASONS: Reason[] = [
  [
    "A release gets a key that does nothing, and its chart's schema cannot be fetched.",
    'Correct the key, or go online.',
  ],
];

/** A schema would most likely refuse a new key that the chart neither names nor renders. Other values are taken to fit. */
export const uncheckedValues = doubtCheck('unchecked-values', REASONS, (timeline) =>
  outcomesOf(timeline).flatMap(({ release, rendering, attempt }) => {
    if (!rendering?.charts.new.hasUnknownSchema || !rendering.previous) return [];
    const { values, charts, previous, current } = rendering;
    const added = leavesOf(values).flatMap(({ path }) => {
      const depth = path.findIndex((_, i) => valueAt(previous.config, path.slice(0, i + 1)) === undefined);
      return depth < 0 ? [] : [path.slice(0, depth + 1)];
    });
    const isRead = (key: string) => charts.new.loaded.mentions(key) || (current?.manifest?.includes(key) ?? true);
    const idle = added.find((path) => !isRead(path.at(-1)!));
    if (!idle) return [];
    const message = `the new value ${dottedPath(idle)} does nothing, and the schema that may refuse it cannot be fetched`;
    return [{ message, mend: 'correct the key, or rehearse without --offline', objects: [release], attempt }];
  }),
);
