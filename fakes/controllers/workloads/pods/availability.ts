import type { KubeObject } from '../../../values/json.ts';
import { countAt, type Tools } from '../workload.ts';
import { isReady, readySince } from './status.ts';

export function availableOf(tools: Tools, workload: KubeObject, pods: KubeObject[]): KubeObject[] {
  return readyLongEnough(tools, workload, pods.filter(isReady));
}

/** The pods that have been ready for the workload's `minReadySeconds`. It is synced again when the others have. */
export function readyLongEnough(tools: Tools, workload: KubeObject, ready: KubeObject[]): KubeObject[] {
  const minimum = countAt(workload, 'spec.minReadySeconds') * 1000;
  return ready.filter((pod) => {
    const time = readySince(pod) + minimum;
    if (minimum === 0 || time <= tools.context.now()) return true;
    tools.context.schedule(workload, time - tools.context.now(), () => tools.wake(workload));
    return false;
  });
}
