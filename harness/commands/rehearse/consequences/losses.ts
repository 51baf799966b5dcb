import type { TypeNames } from '../../../objects/reference.ts';
import { namesObject, objectName, parseReference } from '../../../objects/reference.ts';
import type { Loss } from '../../../upgrade/losses.ts';
import type { ClusterReport, Observation } from '../result/document.ts';
import { judge } from '../result/judge.ts';
import type { RehearsalPlan } from '../plan.ts';

/** A loss, and the migration during which it happened. */
export type SeenLoss = Loss & { migration?: string; condition?: string };

export function describeLosses(losses: SeenLoss[], { acceptLoss = [] }: RehearsalPlan, types: TypeNames) {
  const acceptances = acceptLoss.map((each) => ({ ...each, reference: parseReference(each.object, types) }));
  const isFor = ({ reference }: (typeof acceptances)[number], { object }: Loss) => namesObject(reference, object);
  const observations = losses.map((loss): Observation => {
    const { object, cause, mend, migration } = loss;
    const message = [objectName(object), ...cause].join(' <- ') + remarksOn(loss);
    const accepted = acceptances.find((each) => isFor(each, loss))?.reason;
    return { type: 'data-loss', message, migration, objects: [objectName(object)], cause, mend, accepted };
  });
  const unused = acceptances
    .filter((each) => !each.optional && !losses.some((loss) => isFor(each, loss)))
    .map(({ object }) => object);
  return { observations, unused };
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
