import { timestamp } from '../../cluster/schema/scalars.ts';
import { groupBy } from '../../values/groups.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { objectsAt, textsAt } from '../../values/paths.ts';
import type { ControllerContext } from '../controller.ts';

type Wording = [reason: string, message: string];

const WHEN_WELL: Record<string, Wording> = {
  NamespaceDeletionDiscoveryFailure: ['ResourcesDiscovered', 'All resources successfully discovered'],
  NamespaceDeletionGroupVersionParsingFailure: ['ParsedGroupVersions', 'All legacy kube types successfully parsed'],
  NamespaceDeletionContentFailure: [
    'ContentDeleted',
    'All content successfully deleted, may be waiting on finalization',
  ],
  NamespaceContentRemaining: ['ContentRemoved', 'All content successfully removed'],
  NamespaceFinalizersRemaining: ['ContentHasNoFinalizers', 'All content-preserving finalizers finished'],
};

/** The conditions of a deleted namespace that still holds these objects, in the namespace controller's words. */
export function namespaceConditions(
  context: ControllerContext,
  namespace: KubeObject,
  remaining: KubeObject[],
): JsonObject[] {
  const types = remaining.flatMap((object) => context.addressOf(object)?.type ?? []);
  const resources = tally(types.map(({ plural, group }) => `${plural}.${group} has`));
  const finalizers = tally(remaining.flatMap((object) => textsAt(object, 'metadata.finalizers').map((f) => `${f} in`)));
  const problems: Record<string, Wording | ''> = {
    NamespaceContentRemaining: resources && ['SomeResourcesRemain', `Some resources are remaining: ${resources}`],
    NamespaceFinalizersRemaining: finalizers && [
      'SomeFinalizersRemain',
      `Some content in the namespace has finalizers remaining: ${finalizers}`,
    ],
  };
  return Object.entries(WHEN_WELL).map(([type, well]) => {
    const [reason, message] = problems[type] || well;
    const status = problems[type] ? 'True' : 'False';
    const old = objectsAt(namespace, 'status.conditions').find((each) => each.type === type && each.status === status);
    return { type, status, lastTransitionTime: old?.lastTransitionTime ?? timestamp(context.now()), reason, message };
  });
}

function tally(subjects: string[]): string {
  const counts = groupBy(subjects, (subject) => subject).map((same) => `${same[0]} ${same.length} resource instances`);
  return counts.sort().join(', ');
}
