import type { Refusal } from '../../../fakes/controllers/flux/helm-context.ts';
import { equal } from '../../../fakes/values/json.ts';
import { objectAt, textAt, valueAt } from '../../../fakes/values/paths.ts';
import { ASSUMED_CLASS } from '../../fleet/base-cluster.ts';
import { CannotTry } from '../outcome.ts';

export const UNKNOWN_CLASS = new CannotTry(
  'it names the class of a claim that has the default one, which is unknown. That fails unless they are the same',
  "give the cluster's default StorageClass in `state`",
);

/** Whether a claim was refused for a class that it may really have. */
export function onlyNamesClass({ live, sent }: Refusal): boolean {
  const { storageClassName, accessModes = valueAt(live, 'spec.accessModes') } = objectAt(sent, 'spec');
  const isSameOtherwise = equal(accessModes, valueAt(live, 'spec.accessModes'));
  return textAt(live, 'spec.storageClassName') === ASSUMED_CLASS && Boolean(storageClassName) && isSameOtherwise;
}
