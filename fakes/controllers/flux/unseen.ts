import { find } from '../../cluster/api.ts';
import { typeNameOf } from '../../cluster/types/served.ts';
import type { Release } from '../../helm/engine/release.ts';
import { manifestObjects } from '../../helm/engine/resources.ts';
import type { KubeObject } from '../../values/json.ts';
import type { ControllerContext } from '../controller.ts';
import { isRemote, type ReleaseTarget } from './helm-release.ts';
import { releaseSecrets } from './release-secrets.ts';

/** A release's objects are in the real cluster. If the snapshot left them out, nothing shows what helm does to them. */
export function remarkOnUnseenObjects(context: ControllerContext, release: KubeObject, revision?: Release): void {
  const lacking = manifestObjects(revision?.manifest).flatMap(({ apiVersion = '', kind = '', metadata }) => {
    const type = context.api.types.forKind(apiVersion, kind);
    const name = typeNameOf(context.api.types, { apiVersion, kind });
    const address = type && { type, namespace: metadata?.namespace || revision?.namespace, name: metadata?.name };
    return context.isKnown(name) || (address && find(context.api, address)) ? [] : [name];
  });
  for (const type of new Set(lacking)) context.remark({ kind: 'unseen-type', release, type });
}

/** Says why an uninstall finds no release. */
export function remarkOnUnseenRelease(context: ControllerContext, release: KubeObject, target: ReleaseTarget): void {
  const isNamespaceGoing = context.api
    .list(context.api.types.forKind('v1', 'Namespace')!, { fieldSelector: `metadata.name=${target.storageNamespace}` })
    .every(({ metadata }) => metadata.deletionTimestamp);
  if (isNamespaceGoing) return;
  const lack = context.isKnown('secrets') ? 'absent' : 'unknown';
  const secret = isRemote(release) ? 'remote' : releaseSecrets(context.api, target).length > 0 ? 'unreadable' : lack;
  context.remark({ kind: 'unseen-release', release, secret });
}
