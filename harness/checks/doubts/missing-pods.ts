import { missingPodNotes } from '../../attempt/calls/gaps.ts';
import { doubtCheck, type Reason } from '../check.ts';

const REASONS: Reason[] = [
  ["A script lists a workload's pods, and the state lacks them.", 'Add the pods, or say `complete: true`.'],
];

/** A state that lacks pods altogether is a blind spot, and a snapshot that has them is right about them. */
export const missingPods = doubtCheck('missing-pods', REASONS, ({ attempts }, { knownTypes }) => {
  if (knownTypes.isSnapshot || !knownTypes.knows({ type: 'pods' })) return [];
  const mend = 'add its pods to the state, or say `complete: true` and run the `workloads` controllers';
  return attempts.flatMap((attempt) =>
    missingPodNotes(attempt.calls, attempt.whole.before).map((message) => ({ message, mend, objects: [], attempt })),
  );
});
