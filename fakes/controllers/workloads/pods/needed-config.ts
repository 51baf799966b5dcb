import type { JsonObject, KubeObject } from '../../../values/json.ts';
import { objectAt, objectsAt, textAt } from '../../../values/paths.ts';
import type { Kind } from '../../informer.ts';

const SOURCES: [Kind, string[]][] = [
  ['ConfigMap', ['configMap', 'configMapRef', 'valueFrom.configMapKeyRef']],
  ['Secret', ['secret', 'secretRef', 'valueFrom.secretKeyRef']],
];

/** The ConfigMaps and Secrets without which a pod's containers do not start. */
export function configOf(pod: KubeObject): { kind: Kind; name: string }[] {
  const containers = [...objectsAt(pod, 'spec.initContainers'), ...objectsAt(pod, 'spec.containers')];
  const users: JsonObject[] = [
    ...objectsAt(pod, 'spec.volumes').flatMap((volume) => [volume, ...objectsAt(volume, 'projected.sources')]),
    ...containers.flatMap((container) => [...objectsAt(container, 'env'), ...objectsAt(container, 'envFrom')]),
  ];
  return SOURCES.flatMap(([kind, paths]) =>
    users
      .flatMap((user) => paths.map((path) => objectAt(user, path)))
      .map((source) => ({ kind, name: source.optional ? '' : textAt(source, 'name') || textAt(source, 'secretName') }))
      .filter(({ name }) => name !== ''),
  );
}
