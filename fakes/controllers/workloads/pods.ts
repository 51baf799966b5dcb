import { ApiError } from '../../values/errors.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { objectAt, textAt } from '../../values/paths.ts';
import type { Values } from '../writer.ts';
import { ASSUMED_NODE, selectsNode, toleratesNode } from './nodes.ts';
import { isBlank, isReady, readySince, report } from './pod-status.ts';
import { countAt, type Tools } from './workload.ts';

/** Long enough ago for any `minReadySeconds`. */
const RESTORED_AGE_MS = 24 * 3600_000;

/** Makes a pod that a seeded workload has had all along: it has a node, and is ready. */
export function restorePod(
  tools: Tools,
  owner: KubeObject,
  template: JsonObject,
  nth: number,
  values: Values = {},
): void {
  const spec = objectAt(template, 'spec');
  const nodes = tools.objects.list('Node').filter((node) => selectsNode(spec, node) && toleratesNode(spec, node));
  const node = textAt(spec, 'nodeName') || (nodes[nth % nodes.length]?.metadata.name ?? ASSUMED_NODE);
  const pod = tools.parts.createPod(owner, template, { 'spec.nodeName': node, ...values });
  if (!(pod instanceof ApiError)) assumeReady(tools, pod);
}

/** A pod of a resting workload is ready, unless the state says otherwise. */
export function assumeReady({ context, objects, write }: Tools, seeded: KubeObject): void {
  const pod = objects.latest(seeded);
  if (!pod || !isBlank(pod) || context.isUnready(pod)) return;
  if (!textAt(pod, 'spec.nodeName')) write.bind(pod, objects.list('Node')[0]?.metadata.name ?? ASSUMED_NODE);
  const time = new Date(context.now() - RESTORED_AGE_MS).toISOString().replace(/\.\d+/, '');
  report(write, pod, context.isFailing(pod) ? 'crashing' : 'running', time);
}

/** The pods that have been ready for the workload's `minReadySeconds`. It is synced again when the others have. */
export function availableOf(tools: Tools, workload: KubeObject, pods: KubeObject[]): KubeObject[] {
  const minimum = countAt(workload, 'spec.minReadySeconds') * 1000;
  return pods.filter(isReady).filter((pod) => {
    const time = readySince(pod) + minimum;
    if (minimum === 0 || time <= tools.context.now()) return true;
    tools.context.schedule(workload, time - tools.context.now(), () => tools.wake(workload));
    return false;
  });
}
