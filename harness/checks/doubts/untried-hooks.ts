import { OBSTACLES, remarkText } from '../../timeline/wording.ts';
import { doubtCheck, type Reason } from '../check.ts';

const REASONS: Reason[] = [
  ['A new or changed hook may delete data, and is not run.', 'Give it what the finding names, or accept the doubt.'],
];

/** A hook that was not run, and that may do harm which no earlier upgrade has shown. */
export const untriedHooks = doubtCheck('untried-hooks', REASONS, ({ attempts }) =>
  attempts.flatMap((attempt) =>
    attempt.remarks.flatMap((remark) => {
      if (remark.kind !== 'hook-not-run' || !remark.isRisky) return [];
      return {
        message: remarkText(remark),
        details: ['it is new or changed, and its account may delete workloads, claims or CRDs'],
        mend: `${OBSTACLES[remark.obstacle!.kind][1]}; or accept the doubt`,
        objects: remark.release ? [remark.release] : [],
        attempt,
      };
    }),
  ),
);
