import type { KubeObject } from '../../values/json.ts';
import { textAt } from '../../values/paths.ts';
import { type Controller, isCore } from '../controller.ts';
import { protection } from './protection.ts';

export const VOLUME_PROTECTION = 'kubernetes.io/pv-protection';

/** Holds a deleted volume for as long as it is bound. */
export const volumeProtection: Controller = (context) => {
  const wake = protection(context, VOLUME_PROTECTION, isBound);
  return ({ after }, origin) => {
    if (after && isCore(after, 'PersistentVolume')) wake(after, origin);
  };
};

export function isBound(volume: KubeObject): boolean {
  return textAt(volume, 'status.phase') === 'Bound';
}
