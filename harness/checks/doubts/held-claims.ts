import { isCore } from '../../../fakes/controllers/controller.ts';
import { identity } from '../../objects/reference.ts';
import { findLosses, holdsAnyData } from '../../timeline/losses.ts';
import { postponedDeletions } from '../../timeline/missed-deletions.ts';
import { doubtCheck, type Reason } from '../check.ts';

const REASONS: Reason[] = [
  ['A claim stays only because a finalizer holds its deleted owner.', 'Take the finalizer off with a reaction.'],
];

/** No operator runs here to take its finalizer off. On a real cluster one does, and then the claims go. */
export const heldClaims = doubtCheck('held-claims', REASONS, (timeline) => {
  const { attempts, earlier } = timeline;
  const [last, ...before] = [...earlier, ...attempts].reverse();
  const fates = last?.controllers.includes('deletion') ? postponedDeletions(last, before.reverse()) : [];
  if (fates.length === 0) return [];
  // The loss of the owner says it already.
  const lost = new Set(
    attempts
      .flatMap((each) => findLosses(each, timeline))
      .flatMap(({ object, sign }) => (sign ? identity(object) : [])),
  );
  return fates
    .filter(({ origin }) => !origin || !lost.has(identity(origin)))
    .filter(({ object }) => isCore(object, 'PersistentVolumeClaim') && holdsAnyData([object]))
    .map(({ object, why }) => ({
      message: `it ${why} and is still terminating, so it may be lost once the finalizer is taken off`,
      mend: 'take the finalizer off, in the state or with a reaction, and do not stall it',
      objects: [object],
      hides: 'data-loss',
    }));
});
