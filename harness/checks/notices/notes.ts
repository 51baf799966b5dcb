import type { Remark } from '../../../fakes/controllers/cause.ts';
import { isHelmRelease, isSuspended } from '../../../fakes/controllers/flux/helm-release.ts';
import { counted } from '../../../fakes/values/text.ts';
import type { Timeline } from '../../timeline/timeline.ts';
import { remarkText } from '../../timeline/wording.ts';
import { allOutcomes, type Outcome } from '../../upgrade/outcome.ts';
import { type Check, NOTE, type Observation, outcomesOf } from '../check.ts';
import { mendFor } from '../doubts/unseen-objects.ts';

/** A hook that is not run may well delete data itself, so each is listed and counted. */
export const hooks: Check = {
  ...NOTE,
  name: 'hooks',
  clause: (objects) => {
    const count = objects.reduce((sum, { length }) => sum + Math.max(length, 1), 0);
    return [counted(count, 'hook is not run', 'hooks are not run')];
  },
  run: (timeline) => remarksIn(timeline, (remark) => remark.kind === 'hook-not-run' && !remark.isRisky),
};

export const notes: Check = {
  ...NOTE,
  run: (timeline, setting) => [
    ...timeline.attempts.flatMap((attempt) => attempt.notes.map((message) => ({ message, objects: [] }))),
    ...remarksIn(timeline, (remark) => remark.kind !== 'hook-not-run' && !mendFor(remark, setting)),
    ...outcomesOf(timeline, allOutcomes).flatMap(({ attempt, ...outcome }) =>
      notesOn(outcome).map((message) => ({ message, objects: [outcome.release] })),
    ),
  ],
};

function remarksIn({ attempts }: Timeline, isMeant: (remark: Remark) => boolean): Observation[] {
  return attempts.flatMap((attempt) =>
    attempt.remarks
      .filter(isMeant)
      .map((remark) => ({ message: remarkText(remark), objects: remark.release ? [remark.release] : [], attempt })),
  );
}

/** What a user should know of a release whose outcome is no finding of its own. */
export function notesOn(outcome: Outcome): string[] {
  if (outcome.status === 'unselected') return ['not rehearsed: it is not selected'];
  if (outcome.status === 'chartless')
    return [`not rehearsed: ${outcome.why ?? `no chart here is named ${outcome.chart || 'as its own'}`}`];
  const neither = isHelmRelease(outcome.release) ? 'renders with neither chart' : 'builds at neither revision';
  if (outcome.status === 'still-broken') return [`${neither}: ${outcome.message}`];
  if (!('current' in outcome) && outcome.status !== 'applied') return [];
  return [
    ...(isSuspended(outcome.release) ? ['it is suspended, so it was tried as if resumed'] : []),
    ...('current' in outcome && outcome.hasStandIns
      ? ['it was rendered from stand-ins for redacted or unknown values']
      : []),
  ];
}
