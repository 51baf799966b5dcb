import type { Remark } from '../../../fakes/controllers/cause.ts';
import { COMPLETE_THE_STATE } from '../../state/known-types.ts';
import { remarkText } from '../../timeline/wording.ts';
import { doubtCheck, type Reason, type Setting } from '../check.ts';

const REASONS: Reason[] = [
  [
    'The state does not show the objects of a release that Flux upgrades or uninstalls.',
    'Give its old chart, or use `snapshot --upgrade`.',
  ],
  ['A script gives a Kustomization that prunes other manifests.', 'Rehearse on the repository, with `--fleet`.'],
];

/** Flux upgrades or uninstalls a release, and the state does not show which objects that has. */
export const unseenObjects = doubtCheck('unseen-objects', REASONS, ({ attempts }, setting) =>
  attempts.flatMap((attempt) =>
    attempt.remarks.flatMap((remark) => {
      const mend = mendFor(remark, setting);
      const objects = remark.release ? [remark.release] : [];
      return mend ? [{ message: remarkText(remark), mend, objects, attempt, hides: 'data-loss' }] : [];
    }),
  ),
);

/** Undefined for a remark that is no doubt. */
export function mendFor(remark: Remark, { hasCharts, knownTypes }: Setting): string | undefined {
  if (remark.kind === 'unseen-type') return COMPLETE_THE_STATE;
  if (remark.kind === 'unseen-manifests') return 'rehearse on the repository, with --fleet';
  if (remark.kind !== 'unseen-release') return undefined;
  if (remark.secret === 'remote') return 'look at that cluster yourself, and accept the doubt';
  if (remark.secret !== 'absent') return COMPLETE_THE_STATE;
  // Only a snapshot can show that a release was never installed.
  const isInDoubt = hasCharts && !knownTypes.isSnapshot;
  return isInDoubt ? 'give its old chart and select it, or add its helm Secret to the state' : undefined;
}
