import { quote } from '../../go/quote.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { objectsAt, textAt, withValues } from '../../values/paths.ts';
import { conflict } from '../refusals.ts';

/** A pod on the node that a Binding names. */
export function bound(pod: KubeObject, binding: JsonObject, time: string): KubeObject {
  const { name, deletionTimestamp } = pod.metadata;
  const refuse = (why: string) => conflict({ group: '', plural: 'pods/binding' }, name, `pod ${name} ${why}`);
  const node = textAt(pod, 'spec.nodeName');
  if (deletionTimestamp) throw refuse('is being deleted, cannot be assigned to a host');
  if (node) throw refuse(`is already assigned to node ${quote(node)}`);
  const others = objectsAt(pod, 'status.conditions').filter(({ type }) => type !== 'PodScheduled');
  return withValues(pod, {
    'spec.nodeName': textAt(binding, 'target.name'),
    'status.conditions': [
      ...others,
      { lastProbeTime: null, lastTransitionTime: time, status: 'True', type: 'PodScheduled' },
    ],
  });
}
