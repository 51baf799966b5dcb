import { defaultClass } from '../../fakes/cluster/rules/default-class.ts';
import { DEFAULT_MARKS } from '../../fakes/cluster/rules/storage/claim-and-volume.ts';
import { OWN_NAMESPACES } from '../../fakes/cluster/seed.ts';
import { defaultsIn } from '../../fakes/controllers/assumed/namespace-defaults.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { textAt, withValue } from '../../fakes/values/paths.ts';
import { ASSUMED, ASSUMED_DRIVER, isAssumed, unknownValue } from '../../fakes/values/unknown.ts';

export const ASSUMED_CLASS = unknownValue('default-class');
const annotations = { [ASSUMED]: 'true' };

/** What every real cluster has, and no repository shows. The server has the system's namespaces by itself. */
export function baseCluster(): KubeObject[] {
  const marks = { ...annotations, [DEFAULT_MARKS[0]!]: 'true' };
  return [
    ...[1, 2, 3].map(node),
    {
      ...{ apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' },
      // Of several default classes, the newest counts.
      metadata: { name: ASSUMED_CLASS, annotations: marks, creationTimestamp: '2000-01-01T00:00:00Z' },
      ...{ provisioner: ASSUMED_DRIVER, allowVolumeExpansion: true },
    },
    {
      ...{ apiVersion: 'v1', kind: 'Service', metadata: { name: 'kubernetes', namespace: 'default', annotations } },
      spec: { clusterIP: '10.96.0.1', ports: [{ name: 'https', port: 443, targetPort: 6443 }] },
    },
    ...OWN_NAMESPACES.flatMap(defaultsIn),
  ];
}

/** A cluster in which its own nodes and default class, if it has any, have always been in place of the assumed ones. */
export function preferringOwn(objects: KubeObject[]): KubeObject[] {
  const own = (kind: string) => objects.filter((each) => each.kind === kind && !isAssumed(each));
  const [nodes, name] = [
    own('Node').map(({ metadata }) => metadata.name),
    defaultClass(own('StorageClass'), ...DEFAULT_MARKS),
  ];
  const gone = objects.filter(
    (each) => isAssumed(each) && (each.kind === 'Node' ? nodes[0] : each.kind === 'StorageClass' && name),
  );
  const renamed = (object: KubeObject, path: string, to?: string) =>
    gone.some(({ metadata }) => metadata.name === textAt(object, path)) ? withValue(object, path, to) : object;
  return objects
    .filter((each) => !gone.includes(each))
    .map((each) => renamed(renamed(each, 'spec.storageClassName', name), 'spec.nodeName', nodes[0]));
}

function node(number: number): KubeObject {
  const name = `node-${number}`;
  const labels = { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' };
  const addresses = [{ type: 'InternalIP', address: `192.0.2.${number}` }];
  const status = { addresses, conditions: [{ type: 'Ready', status: 'True' }] };
  return { apiVersion: 'v1', kind: 'Node', metadata: { name, labels, annotations }, status };
}
