import { isCore } from '../../../fakes/controllers/controller.ts';
import { holdsAnyData } from '../../timeline/losses.ts';
import { missedDeletions } from '../../timeline/missed-deletions.ts';
import { doubtCheck, type Reason } from '../check.ts';

const REASONS: Reason[] = [['A claim stays only because a controller did not run.', 'Set `controllers: all`.']];

/** A controller that did not run would have deleted data. */
export const missedControllers = doubtCheck('missed-controllers', REASONS, ({ attempts }) =>
  attempts.flatMap((attempt) =>
    missedDeletions(attempt, [])
      .filter(({ object }) => isCore(object, 'PersistentVolumeClaim') && holdsAnyData([object]))
      .map(({ object, why, group }) => ({
        message: `it ${why}. What becomes of it is up to the ${group} controllers, which did not run`,
        mend: 'set `controllers: all`, on the fake backend',
        objects: [object],
        attempt,
        hides: 'data-loss',
      })),
  ),
);
