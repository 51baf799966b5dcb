import { isCore } from '../../../../fakes/controllers/controller.ts';
import type { Fate } from '../../../expect/undecided/missed-deletions.ts';
import { namesObject, objectName, parseReference, type TypeNames } from '../../../objects/reference.ts';
import { holdsAnyData, type Loss } from '../../../upgrade/losses.ts';
import type { ClusterReport, Observation } from '../result/document.ts';
import { judge } from '../result/judge.ts';
import { mergeAlike } from '../result/merge-alike.ts';
import type { RehearsalPlan } from '../plan.ts';

/** A loss, and the migration during which it happened. */
export type SeenLoss = Loss & { migration?: string; condition?: string };

/** `postponed` is what goes only once a finalizer lets its owner go, which no operator does here. */
export function describeLosses(
  losses: SeenLoss[],
  postponed: Fate[],
  { acceptLoss = [] }: RehearsalPlan,
  types: TypeNames,
) {
  const acceptances = acceptLoss.map((each) => ({ ...each, reference: parseReference(each.object, types) }));
  const isFor = ({ reference }: (typeof acceptances)[number], { object }: Loss | Fate) =>
    namesObject(reference, object);
  const observations = losses.map((loss): Observation => {
    const { object, cause, mend, migration } = loss;
    const message = [objectName(object), ...cause].join(' <- ') + remarksOn(loss);
    const accepted = acceptances.find((each) => isFor(each, loss))?.reason;
    return { type: 'data-loss', message, migration, objects: [objectName(object)], cause, mend, accepted };
  });
  const atRisk = postponed.filter(({ object }) => isCore(object, 'PersistentVolumeClaim') && holdsAnyData([object]));
  const doubts = atRisk
    .filter((fate) => !acceptances.some((each) => isFor(each, fate)))
    .map(({ object, why }): Observation => {
      const message = `it ${why} and is still terminating, so it may be lost once the finalizer is taken off`;
      return { type: 'inconclusive', message, objects: [objectName(object)] };
    });
  const unused = acceptances
    .filter((each) => !each.optional && ![...losses, ...atRisk].some((loss) => isFor(each, loss)))
    .map(({ object }) => object);
  return { observations: [...observations, ...mergeAlike(doubts)], unused };
}

/** An acceptance that matches no loss in any cluster is misspelt or stale, and could one day hide a real loss. */
export function withAcceptancesChecked(clusters: ClusterReport[]): ClusterReport[] {
  const [first, ...others] = clusters;
  const unused = first?.unusedAcceptances?.filter((name) =>
    others.every((each) => each.unusedAcceptances?.includes(name)),
  );
  if (!unused?.length) return clusters;
  const errors = unused.map((name): Observation => {
    return {
      type: 'input',
      message: `${name} is accepted as lost, but is not lost: remove or correct it`,
      objects: [],
    };
  });
  const { verdict, findings } = judge(errors, []);
  return clusters.map((cluster) => ({ ...cluster, verdict, findings: [...findings, ...cluster.findings] }));
}

function remarksOn({ survivor, retained, condition }: SeenLoss): string {
  const remarks = [
    condition,
    survivor && (survivor.metadata.deletionTimestamp ? 'a finalizer still holds it' : 'a new one takes its name'),
    retained && `its volume ${retained} is retained`,
  ].filter(Boolean);
  return remarks.length > 0 ? ` (${remarks.join('; ')})` : '';
}
