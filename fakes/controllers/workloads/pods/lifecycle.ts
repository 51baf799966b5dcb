import { innerMap } from '../../../values/groups.ts';
import type { KubeObject } from '../../../values/json.ts';
import { phaseOf } from '../../../values/object-status.ts';
import { textAt } from '../../../values/paths.ts';
import type { Controller, ControllerContext } from '../../controller.ts';
import { kubelet } from '../../deletion/kubelet.ts';
import { builtInKind, Informer } from '../../informer.ts';
import { instanceKey } from '../../object-index.ts';
import { Writer } from '../../writer.ts';
import { configOf } from './needed-config.ts';
import { nodeOf } from './nodes.ts';
import { isActive, isReady, lacksStatus, reportState } from './status.ts';
import { Scheduler } from './scheduler.ts';

const PLACE_MS = 500;
const START_MS = 4500;
/** How long a pod runs that is meant to end. */
export const RUN_MS = 5000;

const NEEDS = ['PersistentVolumeClaim', 'ConfigMap', 'Secret', 'Node'] as const;

/** Takes each new pod to a node and starts it, as the scheduler and a kubelet do. A seeded pod stays as it is. */
export const podLifecycle: Controller = (context) => {
  const objects = new Informer('Pod', 'PersistentVolume', 'StorageClass', ...NEEDS);
  const write = new Writer(context);
  const scheduler = new Scheduler(context, objects, write);
  const endPods = context.groups.includes('deletion') ? undefined : kubelet(context);
  /** The pods that cannot go on for now, by namespace. */
  const blocked = new Map<string | undefined, Map<string, KubeObject>>();
  const seeded = new Set<string>();

  const after = (delayMs: number, step: (pod: KubeObject) => boolean) => (pod: KubeObject) =>
    context.schedule(pod, delayMs, () => {
      const latest = objects.latest(pod);
      if (!latest || !isActive(latest) || isReady(latest) || step(latest)) return;
      innerMap(blocked, pod.metadata.namespace).set(instanceKey(pod), pod);
    });

  const place = after(PLACE_MS, (pod) => {
    if (!nodeOf(pod) && !scheduler.place(pod)) return false;
    if (phaseOf(pod) === 'Pending') reportState(write, pod, 'creating');
    start(pod);
    return true;
  });

  const start = after(START_MS, (pod) => {
    const lacksConfig = configOf(pod).some(({ kind, name }) => objects.wasRemoved(kind, name, pod.metadata.namespace));
    if (context.isUnready(pod) || lacksConfig || scheduler.claimProblem(pod, nodeOf(pod))) return false;
    const policy = textAt(pod, 'spec.restartPolicy');
    const isFailing = context.isFailing(pod);
    reportState(write, pod, !isFailing ? 'running' : policy === 'Never' ? 'failed' : 'crashing');
    if (!isFailing && policy !== 'Always')
      context.schedule(pod, RUN_MS, () => finishPod(context, write, objects.latest(pod)));
    return !isFailing;
  });

  function retry(namespaces: Iterable<string | undefined>): void {
    for (const namespace of namespaces) {
      blocked.get(namespace)?.forEach(place);
      blocked.delete(namespace);
    }
  }
  context.onSteer(() => retry(blocked.keys()));
  context.onWait((object) => seeded.delete(instanceKey(object)) && lacksStatus(object) && place(object));

  return (change, origin) => {
    endPods?.(change, origin);
    const kind = objects.update(change);
    const { before, after: object } = change;
    if (!object) return;
    if (origin === 'seed') {
      if (builtInKind(object)) scheduler.seeded(object);
      if (kind === 'Pod') seeded.add(instanceKey(object));
    } else if (kind === 'Pod') {
      if (!before || (origin === 'call' && blocked.get(object.metadata.namespace)?.has(instanceKey(object))))
        place(object);
    } else if (kind === 'Node') retry(blocked.keys());
    else if (kind) retry([object.metadata.namespace]);
  };
};

export function finishPod(context: ControllerContext, write: Writer, pod: KubeObject | undefined): void {
  if (pod && isActive(pod) && !context.isUnready(pod))
    reportState(write, pod, context.isFailing(pod) ? 'failed' : 'succeeded');
}
