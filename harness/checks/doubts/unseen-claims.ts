import { BUILT_IN_TYPES } from '../../../fakes/cluster/types/built-in.ts';
import { isDeletion } from '../../../fakes/controllers/controller.ts';
import { isHelmRelease } from '../../../fakes/controllers/flux/helm-release.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { groupOf } from '../../objects/reference.ts';
import { COMPLETE_THE_STATE } from '../../state/known-types.ts';
import { entriesOf } from '../../timeline/timeline.ts';
import { type Doubt, doubtCheck, type Reason } from '../check.ts';

const CLAIMS = 'persistentvolumeclaims';
const HOLDERS = ['Namespace', 'CustomResourceDefinition', 'StatefulSet'];

const REASONS: Reason[] = [
  ['Flux deletes what may own claims, and the snapshot has no claims.', 'Use `snapshot --upgrade`.'],
];

/**
 * The deletions that may take claims with them, where the state has none to show it. A script means what it
 * deletes, so that is only a note. Nobody asked for what Flux deletes, so that makes the rehearsal inconclusive.
 */
export const unseenClaims = doubtCheck('unseen-claims', REASONS, ({ attempts }, { knownTypes }) => {
  if (knownTypes.knows({ type: CLAIMS })) return [];
  const message = `the snapshot lacks ${CLAIMS}, so it cannot show what data goes with this deletion`;
  return attempts.flatMap(entriesOf).flatMap((entry): Doubt[] => {
    const { before, origin, attempt } = entry;
    if (!before || !isDeletion(entry) || !mayHoldClaims(before) || (origin !== 'flux' && origin !== 'call')) return [];
    const type = origin === 'flux' ? undefined : 'note';
    return [
      { type, message, mend: COMPLETE_THE_STATE, objects: [before], attempt, hides: type ? undefined : 'data-loss' },
    ];
  });
});

function mayHoldClaims(object: KubeObject): boolean {
  const isBuiltIn = BUILT_IN_TYPES.some(({ group }) => group === groupOf(object));
  return isBuiltIn ? HOLDERS.includes(object.kind) : !isHelmRelease(object);
}
