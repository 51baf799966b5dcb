import type { Attempt } from '../../../attempt/attempt.ts';
import { type Call, commandLine } from '../../../attempt/calls/call.ts';
import { waitAdvice } from '../../../attempt/calls/gaps.ts';
import type { AttemptSpec, Reaction } from '../../../attempt/spec.ts';
import { type Trial, withTrial } from '../../../attempt/trial.ts';
import { withSparingAttempts } from '../../../edits/shell/copy.ts';
import type { Subject } from './subject.ts';

/** Seconds, and more than a Job's longest back-off. What a script has set in motion goes on for this long before a retry. */
const BACKOFF = 600;
/** A script that sleeps, repeats a read this often and then fails is taken to have given up waiting. */
const POLLS = 3;

/** What an experiment changes about one attempt. Its reactions and stalled objects add to the subject's. */
export interface Injection extends Pick<AttemptSpec, 'faults' | 'reactions' | 'stalled' | 'timeout' | 'maxCalls'> {
  /** These take the place of the subject's reactions. */
  usualReactions?: Reaction[];
}

/** Thrown when a run shows neither that the script is right nor that it is wrong. */
export class Inconclusive extends Error {}

/** Thrown when a script goes on making calls past its limit. */
export class Endless extends Inconclusive {}

export type Run = (injection?: Injection) => Promise<Attempt>;

/** Makes a cluster from the subject's state. `work` can run the script on it any number of times. */
export function withCluster<T>(subject: Subject, work: (run: Run) => Promise<T>): Promise<T> {
  return withAttempts(subject, (attempt) =>
    work(async (injection) => {
      const result = await attempt(injection);
      const [problem] = result.problems;
      if (problem) throw new (problem.kind === 'call-budget' ? Endless : Inconclusive)(problem.message);
      return result;
    }),
  );
}

/** The same, for work that judges an attempt's problems itself. */
export function withAttempts<T>(subject: Subject, work: (run: Run, trial: Trial) => Promise<T>): Promise<T> {
  return withSparingAttempts(subject.spec, (attempt) =>
    withTrial(subject.backend, subject, (trial) =>
      work((injection) => attempt(trial, specWith(subject.spec, injection)), trial),
    ),
  );
}

/** The whole spec of one attempt. Experiments run this, and reproducing cases are written from it. */
export function specWith(spec: AttemptSpec, injection: Injection = {}): AttemptSpec {
  const { reactions = [], usualReactions = spec.reactions ?? [], stalled = [], ...rest } = injection;
  return {
    backoff: BACKOFF,
    ...spec,
    ...rest,
    // An experiment may stop the script before the call that a stub answers.
    stubs: spec.stubs?.map((stub) => ({ ...stub, optional: true })),
    reactions: [...reactions, ...usualReactions],
    stalled: [...(spec.stalled ?? []), ...stalled],
  };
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

export function unmetWaitMessage(call: Call, { controllers }: Attempt): string {
  return `${commandLine(call)} waited for something that only a controller would do (${waitAdvice(call, controllers)})`;
}
