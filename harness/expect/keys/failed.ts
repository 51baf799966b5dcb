import { InputError } from '../../../fakes/values/errors.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import type { TextCheck } from '../../case/schema/expect.ts';
import { namesObject, objectName, parseReference } from '../../objects/reference.ts';
import { isUpgrade } from '../../upgrade/attempt.ts';
import { type Evidence, type Failure, inconclusive, mismatch } from '../failure.ts';
import { checkText } from '../values/text.ts';

/** Each name stands for some release that fails with such a message, and each release that fails has a name. */
export function checkFailed(expected: Record<string, TextCheck>, { attempt, isNegated }: Evidence): Failure[] {
  if (!isUpgrade(attempt))
    throw new InputError(
      '`failed` is about the upgrade, and this attempt runs a script: put it beside `upgrade: true`',
    );
  const wanted = Object.entries(expected).map(([name, check]) => {
    const reference = parseReference(name, attempt.types);
    return { name, check, isMeant: ({ release }: { release: KubeObject }) => namesObject(reference, release) };
  });
  const others = attempt.failed
    .filter((result) => !wanted.some(({ isMeant }) => isMeant(result)))
    .map(({ release, message = '', condition }): Failure => {
      const when = condition ? ` ${condition}` : '';
      return { path: [], message: `the upgrade of ${objectName(release)} fails${when}`, causes: [message] };
    });
  const unmet = wanted.flatMap(({ name, check, isMeant }): Failure[] => {
    const [failed, result] = [attempt.failed.filter(isMeant), attempt.results.find(isMeant)];
    if (failed.length > 0)
      return failed.flatMap(({ release, message = '' }) =>
        checkText(check, message, `the error of ${objectName(release)}`),
      );
    if (result) return [mismatch([], `the upgrade of ${name} does not fail`, 'failed', result.status)];
    return [inconclusive([], `${name} names no HelmRelease of the upgrade: write hr/NAMESPACE/NAME`)];
  });
  // `.not` of a failure says that this release is upgraded, so it must not pass because another one fails too.
  return isNegated && wanted.length > 0 ? unmet : [...others, ...unmet];
}
