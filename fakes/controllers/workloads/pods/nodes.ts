import { selects } from '../../../cluster/label-selector.ts';
import type { JsonObject, KubeObject } from '../../../values/json.ts';
import { objectAt, objectsAt, textAt, valueAt } from '../../../values/paths.ts';
import { isAssumed } from '../../../values/unknown.ts';

/** Where pods run when the state has no nodes. */
export const ASSUMED_NODE = 'node-1';

const CORDON = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };
const AFFINITY = 'affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution';

export const nodeOf = (pod: KubeObject): string => textAt(pod, 'spec.nodeName');

/** Whether a pod's spec selects a node, by its node selector and its required node affinity. */
export function selectsNode(spec: JsonObject, node: KubeObject): boolean {
  const isSelected = selects({ matchLabels: objectAt(spec, 'nodeSelector') }, node.metadata.labels);
  return (isSelected || isAssumed(node)) && matchesTerms(objectAt(spec, AFFINITY), node);
}

/** An assumed node stands for the real ones, whose names and labels are unknown. */
export function matchesTerms(nodeSelector: JsonObject, node: KubeObject): boolean {
  const { metadata } = node;
  const terms = objectsAt(nodeSelector, 'nodeSelectorTerms');
  const matches = ({ matchExpressions, matchFields }: JsonObject) =>
    selects({ matchExpressions }, metadata.labels) &&
    selects({ matchExpressions: matchFields }, { 'metadata.name': metadata.name });
  return terms.length === 0 || isAssumed(node) || terms.some(matches);
}

/** Whether a pod's spec tolerates a node's taints that have one of some effects. A cordon counts as a taint. */
export function toleratesNode(spec: JsonObject, node: KubeObject, effects = ['NoSchedule', 'NoExecute']): boolean {
  const taints = [...objectsAt(node, 'spec.taints'), ...(valueAt(node, 'spec.unschedulable') ? [CORDON] : [])];
  const tolerates = (taint: JsonObject) => (toleration: JsonObject) =>
    ['key', 'effect'].every((field) => ['', textAt(taint, field)].includes(textAt(toleration, field))) &&
    (toleration.operator === 'Exists' || textAt(toleration, 'value') === textAt(taint, 'value'));
  return taints
    .filter((taint) => effects.includes(textAt(taint, 'effect')))
    .every((taint) => objectsAt(spec, 'tolerations').some(tolerates(taint)));
}
