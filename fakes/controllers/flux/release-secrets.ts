import type { Api } from '../../cluster/api.ts';
import { unless } from '../../values/errors.ts';
import type { KubeObject } from '../../values/json.ts';
import { objectsAt, textAt } from '../../values/paths.ts';
import { FLUX_MANAGER, type ReleaseTarget } from './helm-release.ts';

export function releaseSecrets(api: Api, { name, storageNamespace }: ReleaseTarget): KubeObject[] {
  const options = { namespace: storageNamespace, labelSelector: `owner=helm,name=${name}` };
  return api.list(api.types.forKind('v1', 'Secret')!, options);
}

/** Puts back the Secrets of a release that were deleted after Flux had read them, for its uninstall to use up. */
export function restoreSecrets(api: Api, target: ReleaseTarget, secrets: KubeObject[]): void {
  if (secrets.length === 0 || releaseSecrets(api, target).length > 0) return;
  for (const {
    metadata: { name, namespace, labels },
    ...secret
  } of secrets)
    unless('Forbidden', () =>
      api.create(api.types.forKind('v1', 'Secret')!, namespace, { ...secret, metadata: { name, labels } }),
    );
}

/** A release that the helm command made has other owners of its fields than one that Flux made. */
export function managerOf(api: Api, target: ReleaseTarget): string {
  const [entry] = objectsAt(releaseSecrets(api, target).at(-1), 'metadata.managedFields');
  // The command writes its Secrets as `Helm`, after its user agent, and all else as `helm`.
  return textAt(entry, 'manager').toLowerCase() === 'helm' ? 'helm' : FLUX_MANAGER;
}
