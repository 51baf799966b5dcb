import { find, splitApiVersion, typeName } from '../../cluster/api.ts';
import { guessPlural } from '../../cluster/types/served.ts';
import type { Release } from '../../helm/engine/release.ts';
import { manifestObjects } from '../../helm/engine/resources.ts';
import type { KubeObject } from '../../values/json.ts';
import type { ControllerContext } from '../controller.ts';
import { releaseSecrets } from './release-secrets.ts';
import { isRemote, type ReleaseTarget } from './helm-release.ts';

/** A release's objects are in the real cluster. If the snapshot left them out, nothing shows what helm does to them. */
export function remarkOnUnseenObjects(context: ControllerContext, release: KubeObject, revision?: Release): void {
  const lacking = manifestObjects(revision?.manifest).flatMap(({ apiVersion = '', kind = '', metadata }) => {
    const type = context.api.types.forKind(apiVersion, kind);
    const name = typeName(type ?? { plural: guessPlural(kind), group: splitApiVersion(apiVersion).group });
    const address = type && { type, namespace: metadata?.namespace || revision?.namespace, name: metadata?.name };
    return context.isKnown(name) || (address && find(context.api, address)) ? [] : [name];
  });
  for (const type of new Set(lacking)) {
    const message = `the snapshot lacks ${type}, which this release holds (use snapshot --upgrade)`;
    context.remark({ object: release, message, isDoubt: true });
  }
}

/** Says why an uninstall finds no release. */
export function remarkOnUnseenRelease(context: ControllerContext, release: KubeObject, target: ReleaseTarget): void {
  const doubt = (why: string) =>
    context.remark({ object: release, message: `Flux uninstalls a release, but ${why}`, isDoubt: true });
  const isNamespaceGoing = context.api
    .list(context.api.types.forKind('v1', 'Namespace')!, { fieldSelector: `metadata.name=${target.storageNamespace}` })
    .every(({ metadata }) => metadata.deletionTimestamp);
  if (isNamespaceGoing) return;
  if (isRemote(release)) doubt('it is in another cluster');
  else if (releaseSecrets(context.api, target).length > 0) doubt('its Secret cannot be read: use snapshot --upgrade');
  else if (!context.isKnown('secrets')) doubt('the snapshot lacks secrets, which say what it holds');
  else
    context.remark({ object: release, message: 'the state has no Secret of this release, so Flux uninstalls nothing' });
}
