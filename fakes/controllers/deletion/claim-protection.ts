import { innerMap } from '../../values/groups.ts';
import type { KubeObject } from '../../values/json.ts';
import { controllerOf } from '../../values/object-metadata.ts';
import { objectsAt, textAt } from '../../values/paths.ts';
import { type Controller, isCore } from '../controller.ts';
import { protection } from './protection.ts';

export const CLAIM_PROTECTION = 'kubernetes.io/pvc-protection';

/** Holds a deleted claim for as long as a pod uses it. */
export const claimProtection: Controller = (context) => {
  /** By namespace and name. */
  const deleted = new Map<string, KubeObject>();
  const users = new Map<string, Map<string, KubeObject>>();
  const claimKey = ({ metadata }: KubeObject, name = metadata.name) => `${metadata.namespace}/${name}`;
  const wake = protection(context, CLAIM_PROTECTION, (claim) =>
    [...(users.get(claimKey(claim))?.values() ?? [])].some((pod) => usesClaim(pod, claim)),
  );

  return ({ before, after }, origin) => {
    const object = after ?? before;
    if (isCore(object, 'PersistentVolumeClaim')) {
      if (after?.metadata.deletionTimestamp) deleted.set(claimKey(object), after);
      else deleted.delete(claimKey(object));
      // A claim that is held in a state that shows no pods is presumably held by one.
      const mayBeInUse = origin === 'seed' && after?.metadata.deletionTimestamp && !context.isKnown('pods');
      if (after && !mayBeInUse) wake(after, origin);
    }
    if (!isCore(object, 'Pod')) return;
    for (const { name } of mountedClaims(object)) {
      const key = claimKey(object, name);
      if (after) innerMap(users, key).set(object.metadata.name, after);
      else users.get(key)?.delete(object.metadata.name);
      const claim = deleted.get(key);
      if (claim) wake(claim, origin);
    }
  };
};

/** A pod that has finished still counts. One that was never scheduled does not, since it can no longer start. */
export function usesClaim(pod: KubeObject, claim: KubeObject): boolean {
  if (!textAt(pod, 'spec.nodeName') || pod.metadata.namespace !== claim.metadata.namespace) return false;
  const isStopped = pod.metadata.deletionGracePeriodSeconds === 0;
  const isOwn = controllerOf(claim)?.uid === pod.metadata.uid;
  return mountedClaims(pod).some(
    ({ name, isEphemeral }) => name === claim.metadata.name && (!isEphemeral || (isOwn && !isStopped)),
  );
}

function mountedClaims(pod: KubeObject): { name: string; isEphemeral: boolean }[] {
  return objectsAt(pod, 'spec.volumes').flatMap((volume) => {
    const isEphemeral = volume.ephemeral !== undefined;
    const name = isEphemeral
      ? `${pod.metadata.name}-${textAt(volume, 'name')}`
      : textAt(volume, 'persistentVolumeClaim.claimName');
    return name ? [{ name, isEphemeral }] : [];
  });
}
