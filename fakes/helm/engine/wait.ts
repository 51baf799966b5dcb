import { find, typeName } from '../../cluster/api.ts';
import { NotModelled } from '../../values/errors.ts';
import { valueAt } from '../../values/paths.ts';
import type { KubeObject } from '../../values/json.ts';
import { condition, count, holds, list, text } from '../../printers/tables/cells.ts';
import type { Action } from './action.ts';
import type { Resource } from './resources.ts';

const DEFAULT_TIMEOUT = 300_000;

const has = (object: KubeObject, wanted: string, ...counts: string[]) =>
  count(object, 'status.observedGeneration') >= count(object, 'metadata.generation') &&
  counts.every((name) => count(object, `status.${name}`) >= count(object, wanted));

const READY: Record<string, (object: KubeObject, action: Action) => boolean> = {
  'daemonsets.apps': (set) => has(set, 'status.desiredNumberScheduled', 'updatedNumberScheduled', 'numberReady'),
  'deployments.apps': (deployment) => has(deployment, 'spec.replicas', 'updatedReplicas', 'readyReplicas'),
  'jobs.batch': (job, { waitForJobs }) => !waitForJobs || holds(job, 'Complete'),
  persistentvolumeclaims: (claim) => text(claim, 'status.phase') === 'Bound',
  pods: (pod) => holds(pod, 'Ready'),
  'replicasets.apps': (set) => has(set, 'spec.replicas', 'readyReplicas'),
  services: (service, { major }) =>
    major === 4 ||
    text(service, 'spec.type') !== 'LoadBalancer' ||
    ['spec.externalIPs', 'status.loadBalancer.ingress'].some((path) => list(service, path).length > 0),
  'statefulsets.apps': (set) => has(set, 'spec.replicas', 'updatedReplicas', 'readyReplicas'),
};

/** Waits, if the action does. No controller runs here, so a timeout is no fault of the script's: it is not modelled. */
export async function waitUntil(action: Action, resources: Resource[], goal: 'ready' | 'gone'): Promise<void> {
  const isLate = (resource: Resource) => {
    const object = find(action.api, resource);
    return goal === 'gone'
      ? object !== undefined
      : !object || !(READY[typeName(resource.type)] ?? isSettled)(object, action);
  };
  const { wait, clock, timeoutMs } = action;
  if (!wait || (await clock.waitUntil(() => !resources.some(isLate), timeoutMs || DEFAULT_TIMEOUT))) return;
  const late = resources.filter(isLate).map(({ type, name }) => `${type.singular}/${name}`);
  throw new NotModelled(
    `helm's --wait for ${late.join(', ')} to be ${goal}, which no controller or reaction brings about`,
  );
}

/** Helm 4 also waits for an object of any other type that reports its progress in the usual way. */
function isSettled(object: KubeObject, { major, wait }: Action): boolean {
  if (major === 3 || wait === 'legacy') return true;
  const isCurrent = valueAt(object, 'status.observedGeneration') === undefined || has(object, '');
  return (
    isCurrent &&
    !holds(object, 'Reconciling') &&
    !holds(object, 'Stalled') &&
    (!condition(object, 'Ready') || holds(object, 'Ready'))
  );
}
