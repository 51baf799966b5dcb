import type { KubeObject } from '../../fakes/values/json.ts';
import { lastLines, linesWith } from '../../fakes/values/lines.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { compareClusters, compareValues, comparable } from '../objects/compare.ts';
import { mentions } from '../objects/stamp.ts';

const MOST_LINES = 100_000;

/** The lines that an operator can read: the script's output, and the text that it records in the cluster. */
export function toldLines(attempt: Attempt): string[] {
  const printed = [attempt.stdout, attempt.stderr].flatMap((text) => {
    const last = lastLines(text, MOST_LINES);
    if (last.length < MOST_LINES) return last;
    // Of a flood of output, the earlier lines are kept only where they may name an object.
    const names = new Set(attempt.whole.before.map(({ metadata }) => metadata.name));
    return [...[...names].flatMap((name) => linesWith(text, name)), ...last];
  });
  return [...printed, ...recordedLines(attempt)];
}

/** The text that a script left in annotations and ConfigMaps. */
export function recordedLines({ before, after }: Attempt): string[] {
  return compareClusters(before, after).flatMap(({ change, object, fields }) =>
    (change === 'created' ? compareValues(undefined, comparable(object)) : fields).flatMap(({ path, after: text }) => {
      const isRecord = path[1] === 'annotations' || (object.kind === 'ConfigMap' && path[0] === 'data');
      return isRecord && typeof text === 'string' ? text.split('\n') : [];
    }),
  );
}

/** The lines that name an object. If another object of its kind has that name, a line needs the namespace too. */
export function linesNaming(object: KubeObject, lines: string[], cluster: KubeObject[]): string[] {
  const { name, namespace = '' } = object.metadata;
  const candidates = lines.filter((line) => line.includes(name));
  if (candidates.length === 0) return [];
  const isAmbiguous = cluster.some(
    ({ kind, metadata }) => kind === object.kind && metadata.name === name && (metadata.namespace ?? '') !== namespace,
  );
  if (!isAmbiguous) return candidates.filter((line) => mentions(line, name));
  // One line may list several, and `a/db, b/cache` does not name b/db.
  const isAnother = (pair: string) => pair.split('/')[0] !== namespace && pair.split('/')[1] === name;
  const isElsewhere = (pair: string) =>
    isAnother(pair) && cluster.some(({ metadata }) => pair === `${metadata.namespace}/${name}`);
  return candidates.filter(
    (line) =>
      mentions(line, namespace) &&
      mentions(
        line.replace(/[\w.-]+\/[\w.-]+/g, (pair) => (isElsewhere(pair) ? '' : pair)),
        name,
      ),
  );
}
