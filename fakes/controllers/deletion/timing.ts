import type { Origin } from '../controller.ts';

export const CASCADE_DELAY_MS = 1000;

/** A cascade starts a second after the change that sets it off, and then runs to its end. The seed takes no time. */
export function cascadeDelay(origin: Origin): number {
  return origin === 'seed' || origin === 'deletion' ? 0 : CASCADE_DELAY_MS;
}
