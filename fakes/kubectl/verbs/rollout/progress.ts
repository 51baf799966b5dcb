import { at, type KubeObject } from '../../../values/json.ts';
import { quote } from '../../../go/quote.ts';
import { conditionOf } from '../../../values/object-status.ts';
import { refuse } from '../../failure.ts';

/** The line that `rollout status` prints for each type. It starts with "waiting" until the rollout is done. */
export const PROGRESS = new Map([
  ['daemonsets.apps', daemonSet],
  ['deployments.apps', deployment],
  ['statefulsets.apps', statefulSet],
]);

function deployment(object: KubeObject): string {
  if (!isObserved(object)) return 'Waiting for deployment spec update to be observed...';
  const name = `deployment ${quote(object.metadata.name)}`;
  const progressing = conditionOf(object, 'Progressing');
  refuse([at(progressing, 'reason') === 'ProgressDeadlineExceeded', `${name} exceeded its progress deadline`]);
  const waiting = `Waiting for ${name} rollout to finish:`;
  const wanted = replicas(object);
  const [all, updated] = [count(object, 'replicas'), count(object, 'updatedReplicas')];
  const available = count(object, 'availableReplicas');
  if (updated < wanted) return `${waiting} ${updated} out of ${wanted} new replicas have been updated...`;
  if (all > updated) return `${waiting} ${all - updated} old replicas are pending termination...`;
  if (available < updated) return `${waiting} ${available} of ${updated} updated replicas are available...`;
  return `${name} successfully rolled out`;
}

function daemonSet(object: KubeObject): string {
  checkStrategy(object);
  if (!isObserved(object)) return 'Waiting for daemon set spec update to be observed...';
  const name = `daemon set ${quote(object.metadata.name)}`;
  const waiting = `Waiting for ${name} rollout to finish:`;
  const wanted = count(object, 'desiredNumberScheduled');
  const [updated, available] = [count(object, 'updatedNumberScheduled'), count(object, 'numberAvailable')];
  if (updated < wanted) return `${waiting} ${updated} out of ${wanted} new pods have been updated...`;
  if (available < wanted) return `${waiting} ${available} of ${wanted} updated pods are available...`;
  return `${name} successfully rolled out`;
}

function statefulSet(object: KubeObject): string {
  checkStrategy(object);
  if (!isObserved(object)) return 'Waiting for statefulset spec update to be observed...';
  const [ready, updated] = [count(object, 'readyReplicas'), count(object, 'updatedReplicas')];
  if (ready < replicas(object)) return `Waiting for ${replicas(object) - ready} pods to be ready...`;
  const strategy = at(object, 'spec', 'updateStrategy');
  // The server gives a StatefulSet with no strategy a partition of zero.
  if (at(strategy, 'rollingUpdate') || !at(strategy, 'type')) {
    const wanted = replicas(object) - Number(at(strategy, 'rollingUpdate', 'partition') ?? 0);
    if (updated >= wanted) return `partitioned roll out complete: ${updated} new pods have been updated...`;
    return `Waiting for partitioned roll out to finish: ${updated} out of ${wanted} new pods have been updated...`;
  }
  const { currentRevision = '', updateRevision = '' } = object.status as Record<string, string | undefined>;
  if (updateRevision !== currentRevision) {
    return `waiting for statefulset rolling update to complete ${updated} pods at revision ${updateRevision}...`;
  }
  return `statefulset rolling update complete ${count(object, 'currentReplicas')} pods at revision ${currentRevision}...`;
}

function checkStrategy(object: KubeObject): void {
  const strategy = at(object, 'spec', 'updateStrategy', 'type') ?? 'RollingUpdate';
  refuse([strategy !== 'RollingUpdate', 'rollout status is only available for RollingUpdate strategy type']);
}

const count = (object: KubeObject, field: string) => Number(at(object, 'status', field) ?? 0);
const replicas = (object: KubeObject) => Number(at(object, 'spec', 'replicas') ?? 1);
const isObserved = (object: KubeObject) => count(object, 'observedGeneration') >= (object.metadata.generation ?? 1);
