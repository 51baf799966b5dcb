import { AsyncLocalStorage } from 'node:async_hooks';
import type { KubeObject } from '../../fakes/values/json.ts';
import type { Call } from './calls/call.ts';

/** Marks an object whose secret values were left out. It is `"true"`, or in a fleet a digest of their ciphertext. */
export const REDACTED_ANNOTATION = 'seatrial.dev/redacted';

interface Learner {
  learn(objects: KubeObject[], calls?: Call[]): void;
  text(text: string): string;
}

const current = new AsyncLocalStorage<Learner>();

/** The mask learns the Secrets of every trial that `work` runs, however deep, so no caller has to pass it on. */
export function watchSecrets<T>(mask: Learner, work: () => Promise<T>): Promise<T> {
  return current.run(mask, work).catch((error: unknown) => {
    // A server's refusal, or helm's, may quote a value.
    if (error instanceof Error) error.message = mask.text(error.message);
    throw error;
  });
}

/** Tells the mask of the report that is being made, if there is one, what a cluster holds and what was sent to it. */
export function showToMask(objects: KubeObject[], calls?: Call[]): void {
  current.getStore()?.learn(objects, calls);
}
