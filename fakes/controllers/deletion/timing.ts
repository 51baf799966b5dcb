import type { Origin } from '../controller.ts';

/** A cascade starts a second after the change that sets it off, and then runs to its end. The seed takes no time. */
export function delayAfter(origin: Origin): number {
  return origin === 'seed' || origin === 'deletion' ? 0 : 1000;
}
