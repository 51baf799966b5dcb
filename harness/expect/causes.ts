import { causeSteps, isDeletion } from '../../fakes/controllers/controller.ts';
import { groupBy } from '../../fakes/values/groups.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { identity, objectName } from '../objects/reference.ts';
import type { Evidence } from './failure.ts';

/** For each of these objects that a controller deleted or changed, the steps that led to it. */
export function causesOf(isMeant: (object: KubeObject) => boolean, { attempt, earlier }: Evidence): string[] {
  const effects = [...earlier, attempt]
    .flatMap((each) => each.effects)
    .filter(({ origin, before, after }) => origin !== 'call' && isMeant(after ?? before));
  return groupBy(effects, ({ before, after }) => identity(after ?? before)).map((own) => {
    const { before, after, cause } = own.findLast(isDeletion) ?? own.at(-1) ?? own[0];
    return [objectName(after ?? before), ...causeSteps(cause)].join(' <- ');
  });
}
