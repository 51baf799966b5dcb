import { quote } from '../../../go/quote.ts';
import type { JsonObject, KubeObject } from '../../../values/json.ts';
import { conditionOf } from '../../../values/object-status.ts';
import { numberAt, objectAt, textAt, valueAt } from '../../../values/paths.ts';
import { adding } from '../../writer.ts';
import { availableOf } from '../pods/availability.ts';
import { REVISION, revisionOf } from './deployment-sets.ts';
import { isActive, isReady } from '../pods/status.ts';
import { amountOf, countAt, replicasOf, type Tools } from '../workload.ts';

/** A Deployment and its ReplicaSets. The old ones are in the order of their revisions. */
export interface Rollout {
  owner: KubeObject;
  current: KubeObject | undefined;
  old: KubeObject[];
}

/** How many pods a rolling update may add, and how many it may do without. */
export function allowances(owner: KubeObject): { surge: number; unavailable: number } {
  if (textAt(owner, 'spec.strategy.type') === 'Recreate') return { surge: 0, unavailable: 0 };
  const { maxSurge = '25%', maxUnavailable = '25%' } = objectAt(owner, 'spec.strategy.rollingUpdate');
  const surge = amountOf(maxSurge, replicasOf(owner), Math.ceil);
  const unavailable = amountOf(maxUnavailable, replicasOf(owner), Math.floor) || Number(surge === 0);
  return { surge, unavailable: Math.min(unavailable, replicasOf(owner)) };
}

/** Returns whether the rollout is complete. */
export function writeStatus(tools: Tools, rollout: Rollout): boolean {
  const { owner, current, old } = rollout;
  const { parts, write } = tools;
  const podsOf = (set: KubeObject | undefined) => (set ? parts.ownedBy(set, 'Pod').filter(isActive) : []);
  const pods = [current, ...old].flatMap(podsOf);
  const wanted = replicasOf(owner);
  const counts = {
    replicas: pods.length,
    updatedReplicas: podsOf(current).length,
    readyReplicas: pods.filter(isReady).length,
    availableReplicas: availableOf(tools, owner, pods).length,
  };
  const isComplete = !!current && Object.values(counts).every((count) => count === wanted);
  const hasMoved = hasProgressed(rollout, counts);
  const availability =
    counts.availableReplicas >= wanted - allowances(owner).unavailable
      ? { status: 'True', reason: 'MinimumReplicasAvailable', message: 'Deployment has minimum availability.' }
      : {
          status: 'False',
          reason: 'MinimumReplicasUnavailable',
          message: 'Deployment does not have minimum availability.',
        };
  const stamped = (type: string, next: JsonObject, isFresh = false) => {
    const last = conditionOf(owner, type);
    const isSame = !isFresh && ['reason', 'message'].every((field) => textAt(last, field) === next[field]);
    return { type, ...next, lastUpdateTime: (isSame && textAt(last, 'lastUpdateTime')) || write.time };
  };
  const conditions = write.conditions(
    owner,
    stamped('Available', availability),
    stamped('Progressing', progress(tools, rollout, isComplete, hasMoved), hasMoved && !isComplete),
  );
  // The revision goes with the status, where it makes no new generation.
  const revision = current && adding(owner, 'annotations', { [REVISION]: String(revisionOf(current)) });
  const unavailableReplicas = Math.max(wanted - counts.availableReplicas, 0);
  write.setStatus(owner, { ...counts, unavailableReplicas, conditions, observedGeneration: owner.metadata.generation });
  if (revision) write.update(owner, revision, { subresource: 'status' });
  return isComplete;
}

type Counts = Record<'replicas' | 'updatedReplicas' | 'readyReplicas' | 'availableReplicas', number>;

/** What starts the progress deadline anew: another ReplicaSet, a resumption, more good pods, or fewer old ones. */
function hasProgressed({ owner, current }: Rollout, counts: Counts): boolean {
  const had = (field: keyof Counts) => countAt(owner, `status.${field}`);
  const isNewSpec = owner.metadata.generation !== countAt(owner, 'status.observedGeneration');
  const isSameRollout = textAt(conditionOf(owner, 'Progressing'), 'message').includes(
    quote((current ?? owner).metadata.name),
  );
  return (
    (isNewSpec && !isSameRollout) ||
    counts.replicas - counts.updatedReplicas < had('replicas') - had('updatedReplicas') ||
    (['updatedReplicas', 'readyReplicas', 'availableReplicas'] as const).some((field) => counts[field] > had(field))
  );
}

function progress(tools: Tools, { owner, current }: Rollout, isComplete: boolean, hasMoved: boolean): JsonObject {
  const last = conditionOf(owner, 'Progressing');
  if (valueAt(owner, 'spec.paused') && textAt(last, 'reason') !== 'ProgressDeadlineExceeded')
    return { status: 'Unknown', reason: 'DeploymentPaused', message: 'Deployment is paused' };
  const subject = `${(current ?? owner).kind} ${quote((current ?? owner).metadata.name)}`;
  // A pod that is lost after a rollout, or a change of scale, starts no new deadline.
  const done = { status: 'True', reason: 'NewReplicaSetAvailable', message: `${subject} has successfully progressed.` };
  if (isComplete || textAt(last, 'message') === done.message) return done;
  const now = tools.context.now();
  const since = hasMoved ? now : Date.parse(textAt(last, 'lastUpdateTime')) || now;
  const deadline = since + (numberAt(owner, 'spec.progressDeadlineSeconds') ?? 600) * 1000;
  if (now >= deadline || (!hasMoved && textAt(last, 'status') === 'False'))
    return { status: 'False', reason: 'ProgressDeadlineExceeded', message: `${subject} has timed out progressing.` };
  tools.wakeAt(owner, deadline);
  return { status: 'True', reason: 'ReplicaSetUpdated', message: `${subject} is progressing.` };
}
