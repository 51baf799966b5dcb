import { type Api, find } from '../../cluster/api.ts';
import type { Change } from '../../cluster/store.ts';
import type { Action, Context } from '../../helm/engine/action.ts';
import { at, type KubeObject } from '../../values/json.ts';
import { objectsAt, textAt } from '../../values/paths.ts';
import { type Cause, type ControllerContext, hookRemark } from '../controller.ts';
import { FLUX_MANAGER, placeOf, type ReleaseTarget } from './helm-release.ts';

/** How Flux reaches helm. Uninstalling needs none of it. */
export type HelmSetup = Partial<Pick<Context, 'major' | 'realHelm' | 'imply' | 'onLookup'>>;

/** Why helm writes or deletes the objects of a release. */
export interface Reasons {
  written: Cause;
  deleted: Cause;
}

/** Where helm works for one HelmRelease. Its own Secrets are bookkeeping, and all else that it does has a cause. */
export function helmContext(
  context: ControllerContext,
  release: KubeObject,
  target: ReleaseTarget,
  { written, deleted }: Reasons,
  setup: HelmSetup = {},
): Action {
  const causeOf = ({ before, after }: Change): Cause | undefined => {
    const object = after ?? before;
    if (object.type === 'helm.sh/release.v1') return undefined;
    if (after && !after.metadata.deletionTimestamp) return written;
    if (at(object.metadata, 'annotations', 'helm.sh/hook') === undefined) return deleted;
    const mend = 'helm deletes a hook before it makes it again, so keep data in an object that is no hook';
    return { step: `deleted as a hook of ${placeOf(release)}`, because: written.because, mend };
  };
  return {
    api: context.because(causeOf),
    clock: { now: () => context.now(), waitUntil: (isMet) => Promise.resolve(isMet()) },
    major: setup.major ?? 4,
    namespace: target.namespace,
    storageNamespace: target.storageNamespace,
    fieldManager: managerOf(context.api, target),
    warn: () => {},
    realHelm: () => setup.realHelm?.(),
    onHookJob: (hook, event) => context.remark({ object: release, message: hookRemark(hook, event) }),
    imply: setup.imply,
    onLookup: setup.onLookup,
  };
}

export function releaseSecrets(api: Api, { name, storageNamespace }: ReleaseTarget): KubeObject[] {
  const options = { namespace: storageNamespace, labelSelector: `owner=helm,name=${name}` };
  return api.list(api.types.forKind('v1', 'Secret')!, options);
}

/** A release that the helm command made has other owners of its fields than one that Flux made. */
function managerOf(api: Api, target: ReleaseTarget): string {
  const [entry] = objectsAt(releaseSecrets(api, target).at(-1), 'metadata.managedFields');
  return textAt(entry, 'manager') === 'helm' ? 'helm' : FLUX_MANAGER;
}

export function findRelease(api: Api, place: string): KubeObject | undefined {
  const [namespace, name = ''] = place.split('/');
  const type = api.types.resolve('helmreleases.helm.toolkit.fluxcd.io');
  return type && find(api, { type, namespace, name });
}
