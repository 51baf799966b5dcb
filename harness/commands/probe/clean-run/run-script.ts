import { type Attempt, attempt } from '../../../attempt/attempt.ts';
import { type Call, commandLine } from '../../../attempt/calls/call.ts';
import { withTrial } from '../../../attempt/trial.ts';
import type { Subject } from './subject.ts';
import type { Fault, Reaction } from '../../../attempt/spec.ts';

/** The clock moves this far between attempts, as for a Job's next pod, so a name made from the time changes. */
const BACKOFF_MS = 10 * 60 * 1000;
/** A script that sleeps, repeats a read this often and then fails is taken to have given up waiting. */
const POLLS = 3;

/** What an experiment adds to one attempt. */
export interface Injection {
  faults?: Fault[];
  reactions?: Reaction[];
  timeout?: number;
}

/** Thrown when a run shows neither that the script is right nor that it is wrong. */
export class Inconclusive extends Error {}

export type Run = (injection?: Injection) => Promise<Attempt>;

/** Makes a cluster from the subject's state. `work` can run the script on it any number of times. */
export function withCluster<T>(subject: Subject, work: (run: Run) => Promise<T>): Promise<T> {
  const { spec } = subject;
  // Moving the clock would fire delayed reactions that never fire in the clean run.
  const backoff = spec.reactions?.some(({ delay }) => delay) ? 0 : BACKOFF_MS;
  return withTrial(subject.backend, subject, (trial) =>
    work(async ({ reactions = [], ...rest } = {}) => {
      const result = await attempt(trial, { ...spec, ...rest, reactions: [...reactions, ...(spec.reactions ?? [])] });
      subject.mask.addCalls(result.calls);
      if (result.problems[0]) throw new Inconclusive(result.problems[0].message);
      if (backoff > 0) await trial.clock.advance(backoff);
      return result;
    }),
  );
}

/** The calls that waited for something that never happened: waits that timed out, and polling loops that gave up. */
export function unmetWaits({ calls, exit }: Attempt): Call[] {
  const waits = calls.filter(({ unmetWait }) => unmetWait);
  const lastSleep = calls.findLastIndex(({ command }) => command === 'sleep');
  const poll = calls.slice(0, Math.max(lastSleep, 0)).findLast(({ effect }) => effect !== 'none');
  if (exit === 0 || poll?.effect !== 'read') return waits;
  const sinceWrite = calls.slice(calls.findLastIndex(({ effect }) => effect === 'write') + 1);
  // Repeating a call after any error but NotFound is a retry, not a wait.
  const isPoll = (call: Call) =>
    commandLine(call) === commandLine(poll) && (call.exit === 0 || call.stderr.includes('NotFound'));
  return sinceWrite.filter(isPoll).length >= POLLS ? [...waits, poll] : waits;
}

export function unmetWaitMessage(call: Call): string {
  return `${commandLine(call)} waited for something that only a controller would do (add a reaction)`;
}
