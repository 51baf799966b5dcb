import { isTerminating } from '../../values/object-metadata.ts';
import { conditionOf, hasCondition, isFinished } from '../../values/object-status.ts';
import { valueAt } from '../../values/paths.ts';
import type { Json } from '../../values/json.ts';
import { since } from './age.ts';
import { AGE, count, each, field, list, NAME, NONE, type Table, text } from './cells.ts';

interface Summary {
  status: string;
  ready: number;
  /** The statuses of the containers whose restarts count. */
  counted: Json[];
}

export const POD_TABLE: Table = {
  NAME,
  READY: (pod) => `${summary(pod).ready}/${list(pod, 'spec.containers').length + sidecars(pod).length}`,
  STATUS: (pod) => {
    if (isTerminating(pod) && text(pod, 'status.reason') === 'NodeLost') return 'Unknown';
    return isTerminating(pod) && !isFinished(pod) ? 'Terminating' : summary(pod).status;
  },
  RESTARTS: (pod, now) => {
    const { counted } = summary(pod);
    const restarts = counted.reduce((sum: number, container) => sum + count(container, 'restartCount'), 0);
    const last = counted
      .map((container) => text(container, 'lastState.terminated.finishedAt'))
      .sort()
      .at(-1);
    return restarts > 0 && last ? `${restarts} (${since(last, now)} ago)` : restarts;
  },
  AGE,
  'IP+': (pod) => each(pod, 'status.podIPs', 'ip')[0] || text(pod, 'status.podIP') || NONE,
  'NODE+': field('spec.nodeName', NONE),
  'NOMINATED NODE+': field('status.nominatedNodeName', NONE),
  'READINESS GATES+': (pod) => {
    const gates = each(pod, 'spec.readinessGates', 'conditionType');
    return gates.length === 0 ? NONE : `${gates.filter((gate) => hasCondition(pod, gate)).length}/${gates.length}`;
  },
};

function sidecars(pod: Json): string[] {
  return list(pod, 'spec.initContainers')
    .filter((container) => text(container, 'restartPolicy') === 'Always')
    .map((container) => text(container, 'name'));
}

function summary(pod: Json): Summary {
  const inits = list(pod, 'status.initContainerStatuses');
  const isSidecar = (container: Json) => sidecars(pod).includes(text(container, 'name'));
  const hasEnded = (container: Json) =>
    valueAt(container, 'state.terminated') && !count(container, 'state.terminated.exitCode');
  const stuck = inits.findIndex(
    (container) => !hasEnded(container) && !(isSidecar(container) && valueAt(container, 'started')),
  );
  const seen = stuck === -1 ? inits : inits.slice(0, stuck + 1);
  const ready = seen.filter(
    (init) => isSidecar(init) && !hasEnded(init) && valueAt(init, 'started') && valueAt(init, 'ready'),
  ).length;

  const isGated = text(conditionOf(pod, 'PodScheduled'), 'reason') === 'SchedulingGated';
  let status = isGated ? 'SchedulingGated' : text(pod, 'status.reason') || text(pod, 'status.phase');
  if (stuck !== -1) {
    const reason = reasonOf(inits[stuck] ?? null).replace(/^PodInitializing$/, '');
    status = `Init:${reason || `${stuck}/${list(pod, 'spec.initContainers').length}`}`;
    if (!hasCondition(pod, 'Initialized')) return { status, ready, counted: seen };
  }

  const containers = list(pod, 'status.containerStatuses');
  const running = containers.filter(
    (each) => !reasonOf(each) && valueAt(each, 'ready') && valueAt(each, 'state.running'),
  ).length;
  status = containers.map(reasonOf).find(Boolean) ?? status;
  if (status === 'Completed' && running > 0) status = hasCondition(pod, 'Ready') ? 'Running' : 'NotReady';
  return { status, ready: ready + running, counted: [...seen.filter(isSidecar), ...containers] };
}

function reasonOf(container: Json): string {
  const ended = valueAt(container, 'state.terminated');
  const reason = text(container, 'state.waiting.reason') || text(ended, 'reason');
  if (reason || !ended) return reason;
  return count(ended, 'signal') ? `Signal:${count(ended, 'signal')}` : `ExitCode:${count(ended, 'exitCode')}`;
}
