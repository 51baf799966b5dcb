import { applierOf } from '../../../fakes/controllers/flux/kustomize/kustomization.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { isPartOfWorkload } from '../../backends/fake/bookkeeping.ts';
import { byIdentity, identity, objectName } from '../../objects/reference.ts';
import type { Check } from '../check.ts';

/** Deleting one of these takes more with it than a snapshot may show. */
const CONTENTS = new Map([
  ['Namespace', ', with everything in it'],
  ['CustomResourceDefinition', ', with every object of its type'],
]);

export const deletions: Check = {
  type: 'delete',
  severity: 'notice',
  title: 'Deleted',
  summary: 'An object is deleted, even if a finalizer holds it or it is created again.',
  showsCause: true,
  isProminent: true,
  run(timeline, { isGitOnly }) {
    const remaining = byIdentity(timeline.after);
    return timeline.before.flatMap((object) => {
      const [deletion, survivor] = [timeline.deletionOf(object), remaining.get(identity(object))];
      // Pods come and go with their workload.
      if (deletion === undefined || (isPartOfWorkload(object) && deletion.origin !== 'call')) return [];
      // So do hooks with each upgrade.
      if (deletion.cause?.kind === 'hook' && object.metadata.annotations?.['helm.sh/hook']) return [];
      // A repository does not show the volume of a claim, so its name is made up.
      if (isGitOnly && deletion.cause?.kind === 'reclaimed' && !applierOf(object)) return [];
      const message = objectName(object) + (CONTENTS.get(object.kind) ?? '') + fateOf(survivor);
      return [{ message, objects: [object], attempt: deletion.attempt, cause: deletion.cause }];
    });
  },
};

function fateOf(survivor: KubeObject | undefined): string {
  if (survivor === undefined) return '';
  const { deletionTimestamp, finalizers } = survivor.metadata;
  return deletionTimestamp
    ? `, once its finalizers let it go (${finalizers?.join(', ') ?? 'none'})`
    : ', then created again';
}
