import { findNamed, isRelease } from '../../objects/helm-releases.ts';
import { objectName, parseReference } from '../../objects/reference.ts';
import { type Evidence, type Failure, inconclusive } from '../failure.ts';
import { linesNaming, toldLines } from '../told-lines.ts';

export function checkNamed(names: string[], { attempt }: Evidence): Failure[] {
  const lines = toldLines(attempt);
  return names.flatMap((name, i) => {
    const reference = parseReference(name, attempt.types);
    const objects = findNamed(reference, attempt.whole.before);
    const cluster = isRelease(reference) ? findNamed({ type: reference.type }, attempt.before) : attempt.whole.before;
    if (objects.length === 0) return [inconclusive([i], `${name} was not in the cluster`)];
    return objects
      .filter((object) => linesNaming(object, lines, cluster).length === 0)
      .map((object) => ({ path: [i], message: `the script never names ${objectName(object)}` }));
  });
}
