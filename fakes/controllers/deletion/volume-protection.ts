import { isBound } from '../../cluster/rules/storage/claim-and-volume.ts';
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
