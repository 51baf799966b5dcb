import { typeName, type ResourceType } from '../../cluster/api.ts';
import { count, list, text } from '../../printers/tables/cells.ts';
import type { KubeObject } from '../../values/json.ts';
import { conditionOf, hasCondition } from '../../values/object-status.ts';
import { valueAt } from '../../values/paths.ts';
import type { Action } from './action.ts';

const has = (object: KubeObject, wanted: string, ...counts: string[]) =>
  count(object, 'status.observedGeneration') >= count(object, 'metadata.generation') &&
  counts.every((name) => count(object, `status.${name}`) >= count(object, wanted));

const READY: Record<string, (object: KubeObject, action: Action) => boolean> = {
  'daemonsets.apps': (set) => has(set, 'status.desiredNumberScheduled', 'updatedNumberScheduled', 'numberReady'),
  // While a rollout is stuck, the ready pods are the old ones.
  'deployments.apps': (deployment) =>
    has(deployment, 'spec.replicas', 'updatedReplicas', 'readyReplicas') &&
    has(deployment, 'status.replicas', 'updatedReplicas'),
  'jobs.batch': (job, { waitForJobs }) => !waitForJobs || hasCondition(job, 'Complete'),
  persistentvolumeclaims: (claim) => text(claim, 'status.phase') === 'Bound',
  pods: (pod) => hasCondition(pod, 'Ready'),
  'replicasets.apps': (set) => has(set, 'spec.replicas', 'readyReplicas'),
  services: (service, { major }) =>
    major === 4 ||
    text(service, 'spec.type') !== 'LoadBalancer' ||
    ['spec.externalIPs', 'status.loadBalancer.ingress'].some((path) => list(service, path).length > 0),
  'statefulsets.apps': (set) => has(set, 'spec.replicas', 'updatedReplicas', 'readyReplicas'),
};

const COUNTS = { Replicas: 'replicas', Updated: 'updatedReplicas', Ready: 'readyReplicas' };

export function isReady(type: ResourceType, object: KubeObject, action: Action): boolean {
  return (READY[typeName(type)] ?? isSettled)(object, action);
}

/** Helm 4's status and message for an object that it still waits for. */
export function progressOf(object: KubeObject | undefined): string {
  if (object === undefined) return 'status: NotFound, message: Resource not found';
  if (object.metadata.deletionTimestamp) return 'status: Terminating, message: Resource scheduled for deletion';
  const wanted = count(object, 'spec.replicas');
  const [word, field] = Object.entries(COUNTS).find(([, each]) => count(object, `status.${each}`) < wanted) ?? [];
  const message = word ? `${word}: ${count(object, `status.${field}`)}/${wanted}` : `${object.kind} is not ready`;
  return `status: InProgress, message: ${message}`;
}

/** Helm 4 also waits for an object of any other type that reports its progress in the usual way. */
function isSettled(object: KubeObject, { major, wait }: Action): boolean {
  if (major === 3 || wait === 'legacy') return true;
  const isCurrent = valueAt(object, 'status.observedGeneration') === undefined || has(object, '');
  return (
    isCurrent &&
    !hasCondition(object, 'Reconciling') &&
    !hasCondition(object, 'Stalled') &&
    (!conditionOf(object, 'Ready') || hasCondition(object, 'Ready'))
  );
}
