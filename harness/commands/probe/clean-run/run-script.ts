import type { KubeObject } from '../../../../fakes/values/json.ts';
import { type Attempt, attempt } from '../../../attempt/attempt.ts';
import { type Call, commandLine } from '../../../attempt/calls/call.ts';
import { withTrial } from '../../../attempt/trial.ts';
import type { CleanRun } from './clean-run.ts';
import { type Disturbance, Inconclusive } from '../experiments/experiment.ts';
import type { Subject } from './subject.ts';

/** A Job's next pod starts later, so a name made from the time is a new one. */
const BACKOFF_MS = 10 * 60 * 1000;
/** A script that fails after sleeping and asking the same this often has given up waiting. */
const POLLS = 3;

export type Run = (disturbance?: Disturbance) => Promise<Attempt>;

/** Gives some work a cluster, on which it can run the script as often as it likes. */
export function withCluster<T>(subject: Subject, work: (run: Run) => Promise<T>): Promise<T> {
  const { spec } = subject;
  // Moving the clock would set off what the clean run left pending.
  const backoff = spec.reactions?.some(({ delay }) => delay) ? 0 : BACKOFF_MS;
  return withTrial(subject.backend, subject, (trial) =>
    work(async ({ reactions = [], ...rest } = {}) => {
      const result = await attempt(trial, { ...spec, ...rest, reactions: [...reactions, ...(spec.reactions ?? [])] });
      if (result.problems[0]) throw new Inconclusive(result.problems[0].message);
      if (backoff > 0) await trial.clock.advance(backoff);
      return result;
    }),
  );
}

/** The same for an experiment, which is inconclusive if the script waits in vain where its clean run did not. */
export function onState<T>(clean: CleanRun, state: KubeObject[], work: (run: Run) => Promise<T>): Promise<T> {
  const sortOf = ({ verb, targets }: Call) => `${verb} ${targets[0]?.type}`;
  const known = new Set(unmetWaits(clean.attempt).map(sortOf));
  return withCluster({ ...clean.subject, state }, (run) =>
    work(async (disturbance) => {
      const result = await run(disturbance);
      const wait = unmetWaits(result).find((call) => !known.has(sortOf(call)));
      if (wait) throw new Inconclusive(waitedInVain(wait));
      return result;
    }),
  );
}

export function runOnce(clean: CleanRun, state: KubeObject[], disturbance?: Disturbance): Promise<Attempt> {
  return onState(clean, state, (run) => run(disturbance));
}

export function unmetWaits({ calls, exit }: Attempt): Call[] {
  const waits = calls.filter(({ unmetWait }) => unmetWait);
  const lastSleep = calls.findLastIndex(({ command }) => command === 'sleep');
  const poll = calls.slice(0, Math.max(lastSleep, 0)).findLast(({ effect }) => effect !== 'none');
  if (exit === 0 || poll?.effect !== 'read') return waits;
  const sinceWrite = calls.slice(calls.findLastIndex(({ effect }) => effect === 'write') + 1);
  // Asking again after an error that is no NotFound is a retry rather than a wait.
  const isPoll = (call: Call) =>
    commandLine(call) === commandLine(poll) && (call.exit === 0 || call.stderr.includes('NotFound'));
  return sinceWrite.filter(isPoll).length >= POLLS ? [...waits, poll] : waits;
}

export function waitedInVain(call: Call): string {
  return `${commandLine(call)} waited for something that only a controller would do (add a reaction)`;
}
