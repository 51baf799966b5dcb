import type { KubeObject } from '../../values/json.ts';

export const OWN_PRIORITY_CLASSES = [
  priorityClass(
    'system-cluster-critical',
    2_000_000_000,
    'must run in the cluster, but can be moved to another node if necessary',
  ),
  priorityClass('system-node-critical', 2_000_001_000, 'must not be moved from their current node'),
];

function priorityClass(name: string, value: number, which: string): KubeObject {
  return {
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name, generation: 1 },
    description: `Used for system critical pods that ${which}.`,
    preemptionPolicy: 'PreemptLowerPriority',
    value,
  };
}
