import { selects } from '../../../cluster/label-selector.ts';
import type { KubeObject } from '../../../values/json.ts';
import { controllerOf } from '../../../values/object-metadata.ts';
import { numberAt, objectAt, textAt, valueAt } from '../../../values/paths.ts';
import type { Controller } from '../../controller.ts';
import { Informer, type Kind } from '../../informer.ts';
import { instanceKey } from '../../object-index.ts';
import { Writer } from '../../writer.ts';
import { nodeOf } from './nodes.ts';
import { isReady, lacksStatus, reportState } from './status.ts';
import { amountOf, replicasOf } from '../workload.ts';

/** Keeps the status of each PodDisruptionBudget, from which the API server decides on evictions. */
export const disruptionBudgets: Controller = (context) => {
  const objects = new Informer('PodDisruptionBudget', 'Pod', 'ReplicaSet', 'Deployment', 'StatefulSet');
  const write = new Writer(context);
  const covers = (budget: KubeObject, pod: KubeObject) =>
    selects(valueAt(budget, 'spec.selector'), pod.metadata.labels);
  const podsOf = (budget: KubeObject) =>
    objects.list('Pod', budget.metadata.namespace).filter((pod) => covers(budget, pod));
  const ownerOf = (part: KubeObject) => {
    const reference = controllerOf(part);
    return objects.get(textAt(reference, 'kind') as Kind, textAt(reference, 'name'), part.metadata.namespace);
  };

  /** The replicas that the pods' workloads ask for. A pod whose workload is not known counts as one. */
  function expectedOf(pods: KubeObject[]): number {
    const scales = pods.map((pod) => {
      const parent = ownerOf(pod);
      const owner = parent && (ownerOf(parent) ?? parent);
      return owner ? ([instanceKey(owner), replicasOf(owner)] as const) : ([instanceKey(pod), 1] as const);
    });
    return [...new Map(scales).values()].reduce((a, b) => a + b, 0);
  }

  function sync(seen: KubeObject): void {
    const budget = objects.latest(seen);
    if (!budget) return;
    const pods = podsOf(budget);
    const { minAvailable, maxUnavailable } = objectAt(budget, 'spec');
    const expectedPods = typeof minAvailable === 'number' ? pods.length : expectedOf(pods);
    const desiredHealthy =
      maxUnavailable === undefined
        ? amountOf(minAvailable, expectedPods, Math.ceil)
        : Math.max(expectedPods - amountOf(maxUnavailable, expectedPods, Math.ceil), 0);
    const currentHealthy = pods.filter(isReady).length;
    const disruptionsAllowed = expectedPods > 0 ? Math.max(currentHealthy - desiredHealthy, 0) : 0;
    const observedGeneration = budget.metadata.generation;
    const verdict =
      disruptionsAllowed > 0
        ? { status: 'True', reason: 'SufficientPods' }
        : { status: 'False', reason: 'InsufficientPods' };
    const conditions = write.conditions(budget, {
      type: 'DisruptionAllowed',
      message: '',
      observedGeneration,
      ...verdict,
    });
    const counts = { expectedPods, desiredHealthy, currentHealthy, disruptionsAllowed };
    write.setStatus(budget, { ...counts, observedGeneration, conditions, disruptedPods: undefined });
  }

  /** An eviction passes over the budget of a pending pod, which is what a hand-written pod without a status is. */
  function syncHandWritten(budget: KubeObject): void {
    const pods = podsOf(budget);
    for (const pod of pods) if (lacksStatus(pod) && nodeOf(pod)) reportState(write, pod, 'running');
    if (pods.length > 0) sync(budget);
  }

  let isSeeding = false;
  return (change, origin) => {
    const kind = objects.update(change);
    const { before, after } = change;
    if (kind === 'PodDisruptionBudget' && after) {
      if (origin !== 'seed') {
        if (before?.metadata.generation !== after.metadata.generation) context.schedule(after, 1000, () => sync(after));
      } else if (numberAt(after, 'status.observedGeneration') === undefined) {
        context.schedule(after, 0, () => {
          isSeeding = true;
          syncHandWritten(after);
          isSeeding = false;
        });
      }
    }
    if (kind !== 'Pod' || origin === 'seed' || isSeeding) return;
    for (const budget of objects.list('PodDisruptionBudget', (after ?? before).metadata.namespace))
      if ([before, after].some((pod) => pod && covers(budget, pod))) context.schedule(budget, 1000, () => sync(budget));
  };
};
