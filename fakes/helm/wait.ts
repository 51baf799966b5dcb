import { typeName } from '../cluster/api.ts';
import { NotModelled } from '../values/errors.ts';
import { valueAt } from '../values/paths.ts';
import type { KubeObject } from '../values/json.ts';
import { parseBool } from '../flags.ts';
import { condition, count, holds, list, text } from '../printers/tables/cells.ts';
import { HelmError, log, type Call } from './call.ts';
import { live, type Resource } from './resources.ts';

const DEFAULT_TIMEOUT = 300_000;

const has = (object: KubeObject, wanted: string, ...counts: string[]) =>
  count(object, 'status.observedGeneration') >= count(object, 'metadata.generation') &&
  counts.every((name) => count(object, `status.${name}`) >= count(object, wanted));

const READY: Record<string, (object: KubeObject, call: Call) => boolean> = {
  'daemonsets.apps': (set) => has(set, 'status.desiredNumberScheduled', 'updatedNumberScheduled', 'numberReady'),
  'deployments.apps': (deployment) => has(deployment, 'spec.replicas', 'updatedReplicas', 'readyReplicas'),
  'jobs.batch': (job, { flags }) => !flags.bool('wait-for-jobs') || holds(job, 'Complete'),
  persistentvolumeclaims: (claim) => text(claim, 'status.phase') === 'Bound',
  pods: (pod) => holds(pod, 'Ready'),
  'replicasets.apps': (set) => has(set, 'spec.replicas', 'readyReplicas'),
  services: (service, { major }) =>
    major === 4 ||
    text(service, 'spec.type') !== 'LoadBalancer' ||
    ['spec.externalIPs', 'status.loadBalancer.ingress'].some((path) => list(service, path).length > 0),
  'statefulsets.apps': (set) => has(set, 'spec.replicas', 'updatedReplicas', 'readyReplicas'),
};

/** Whether the call waits for its objects. Helm 4's `--wait` names a strategy. */
export function waits(call: Call): boolean {
  const { flags } = call;
  const strategy = flags.string('wait', 'hookOnly');
  const asked = parseBool(strategy);
  if (asked !== undefined) {
    log(
      call,
      'WARN',
      `--wait=${strategy} is deprecated (boolean value) and can be replaced with --wait=${asked ? 'watcher' : 'hookOnly'}`,
    );
  }
  if (asked === undefined && !['watcher', 'legacy', 'hookOnly'].includes(strategy)) {
    throw new HelmError(
      `invalid argument "${strategy}" for "--wait" flag: invalid wait input "${strategy}". Valid inputs are watcher, hookOnly, and legacy`,
    );
  }
  return (asked ?? strategy !== 'hookOnly') || flags.bool('atomic') || flags.bool('rollback-on-failure');
}

/** No controller runs here, so a wait that nothing ends says nothing of the script: it is not modelled. */
export async function waitUntil(call: Call, resources: Resource[], goal: 'ready' | 'gone'): Promise<void> {
  const isLate = (resource: Resource) => {
    const object = live(call, resource);
    return goal === 'gone'
      ? object !== undefined
      : !object || !(READY[typeName(resource.type)] ?? isSettled)(object, call);
  };
  if (await call.clock.waitUntil(() => !resources.some(isLate), call.flags.duration('timeout') || DEFAULT_TIMEOUT))
    return;
  const late = resources.filter(isLate).map(({ type, name }) => `${type.singular}/${name}`);
  throw new NotModelled(
    `helm's --wait for ${late.join(', ')} to be ${goal}, which no controller or reaction brings about`,
  );
}

/** Helm 4 also waits for an object of any other type that reports its progress in the usual way. */
function isSettled(object: KubeObject, { major, flags }: Call): boolean {
  if (major === 3 || flags.string('wait') === 'legacy') return true;
  const isCurrent = valueAt(object, 'status.observedGeneration') === undefined || has(object, '');
  return (
    isCurrent &&
    !holds(object, 'Reconciling') &&
    !holds(object, 'Stalled') &&
    (!condition(object, 'Ready') || holds(object, 'Ready'))
  );
}
