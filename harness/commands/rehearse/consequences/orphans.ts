import { isCore } from '../../../../fakes/controllers/controller.ts';
import {
  isFluxRelease,
  isRemote,
  recordedTarget,
  wantedTarget,
} from '../../../../fakes/controllers/flux/helm-release.ts';
import { RELEASE_SECRET_TYPE, fromSecret } from '../../../../fakes/helm/engine/release.ts';
import { manifestObjects } from '../../../../fakes/helm/engine/resources.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import { objectsAt, textAt, withDefaultValues } from '../../../../fakes/values/paths.ts';
import { identity, objectName } from '../../../objects/reference.ts';
import type { Observation } from '../result/document.ts';
import { alikeTogether } from '../result/merge-alike.ts';

export const UNMOUNTED = 'no workload mounts it any more';

/** What is still there but that nothing manages any more, and the claims that no workload mounts any more. */
export function describeOrphans(before: KubeObject[], after: KubeObject[]): Observation[] {
  const live = new Map(
    after.filter(({ metadata }) => !metadata.deletionTimestamp).map((object) => [identity(object), object]),
  );
  const [old, now] = [deployedSecrets(before), deployedSecrets(after)];
  const [wasFlux, isFlux] = [fluxReleases(before), fluxReleases(after)];
  const isChanged = (release: string) => old.get(release)?.metadata.uid !== now.get(release)?.metadata.uid;
  // If helm has written the release since, it is helm's now.
  const isAbandoned = (release: string) => wasFlux.has(release) && !isFlux.has(release) && !isChanged(release);
  const objectsOf = (secret: KubeObject) => {
    const { manifest, namespace } = fromSecret(secret) ?? {};
    return manifestObjects(manifest).flatMap((object) => {
      const placed = withDefaultValues(object, { 'metadata.namespace': namespace });
      return live.get(identity(placed)) ?? live.get(identity(object)) ?? [];
    });
  };
  const suspects = [...old].filter(([release]) => isChanged(release) || isAbandoned(release));
  const managed = new Set(
    suspects.length > 0 ? [...now].flatMap(([release, secret]) => (isAbandoned(release) ? [] : objectsOf(secret))) : [],
  );
  const rows = suspects.flatMap(([release, secret]) => {
    const why = !now.has(release)
      ? 'its release is gone'
      : isAbandoned(release)
        ? 'its HelmRelease is gone, and it was not uninstalled'
        : 'kept, though its chart no longer has it';
    return objectsOf(secret)
      .filter((object) => !managed.has(object))
      .map((object) => orphan(object, `${why}: no release manages it`, `was in the release ${release}`));
  });
  const stillMounted = mountedClaims(after);
  const unmounted = [...mountedClaims(before)].flatMap(([claim, user]) => {
    const object = stillMounted.has(claim) ? undefined : live.get(claim);
    return object ? [orphan(object, UNMOUNTED, `was mounted by ${user}`)] : [];
  });
  return groupBy([...rows, ...unmounted], ({ message, cause }) => `${message} ${cause?.join()}`).flatMap(alikeTogether);
}

function orphan(object: KubeObject, message: string, step: string): Observation {
  return { type: 'orphan', message, objects: [objectName(object)], cause: [step] };
}

/** By the `NAMESPACE/NAME` of the release. */
function deployedSecrets(objects: KubeObject[]): Map<string, KubeObject> {
  const secrets = objects.filter(
    ({ type, metadata }) => type === RELEASE_SECRET_TYPE && metadata.labels?.status === 'deployed',
  );
  return new Map(secrets.map((secret) => [`${secret.metadata.namespace}/${secret.metadata.labels?.name}`, secret]));
}

function fluxReleases(objects: KubeObject[]): Set<string> {
  const targets = objects
    .filter((each) => isFluxRelease(each) && !isRemote(each))
    .map((each) => recordedTarget(each) ?? wantedTarget(each));
  return new Set(targets.map(({ storageNamespace, name }) => `${storageNamespace}/${name}`));
}

/** By the claim's `identity`, one pod that mounts it. A Job's pod has finished with it. */
function mountedClaims(objects: KubeObject[]): Map<string, string> {
  const pods = objects.filter(
    (each) => isCore(each, 'Pod') && !/^(Succeeded|Failed)$/.test(textAt(each, 'status.phase')),
  );
  return new Map(
    pods.flatMap((pod) =>
      objectsAt(pod, 'spec.volumes').map((volume): [string, string] => [
        `/PersistentVolumeClaim/${pod.metadata.namespace}/${textAt(volume, 'persistentVolumeClaim.claimName')}`,
        objectName(pod),
      ]),
    ),
  );
}
