import { InputError } from '../../fakes/values/errors.ts';
import type { Backend } from '../attempt/backend.ts';
import { type TrialSpec, withTrial } from '../attempt/trial.ts';
import { fakeBackend } from '../backends/fake/backend.ts';
import { DEFAULT_JOBS, inParallel } from '../system/jobs.ts';
import { packTrial } from './messages.ts';
import { type ScriptTrial, scriptTrialOf } from './script-trial.ts';
import { Worker } from './worker.ts';

/** The first runs are slow, since their code is not compiled yet. A forecast needs this much work to go by. */
const SAMPLE_MS = 400;
/** Each worker compiles the fakes' code anew, so it starts only for at least this much work. */
const WORK_PER_WORKER_MS = 2000;

const workers: Worker[] = [];
let wanted = 0;

/**
 * Like `inParallel`, for work that runs scripts. It starts in the main process. If the rest would keep that process
 * busy for long, each job gets a worker, and the trials that open from then on live there.
 */
export function inWorkers<T, R>(items: T[], jobs: number, work: (item: T, index: number) => Promise<R>): Promise<R[]> {
  const start = performance.eventLoopUtilization();
  let done = 0;
  return inParallel(items, jobs, async (item, index) => {
    const result = await work(item, index);
    const { active } = performance.eventLoopUtilization(start);
    const forecast = (active / ++done) * (items.length - index - 1);
    if (active >= SAMPLE_MS) wanted = Math.max(wanted, workersFor(forecast, Math.min(jobs, DEFAULT_JOBS)));
    return result;
  });
}

/** One worker alone would only do what the main process does. */
export function workersFor(workMs: number, most: number): number {
  const count = Math.min(most, Math.floor(workMs / WORK_PER_WORKER_MS));
  return count < 2 ? 0 : count;
}

/** Opens a trial in the least busy worker, or in this process if there is none or the cluster is a real one. */
export function withScriptTrial<T>(
  backend: Backend,
  spec: TrialSpec,
  work: (trial: ScriptTrial) => Promise<T>,
): Promise<T> {
  const count = askedWorkers() ?? wanted;
  const start = count > 0 && backend === fakeBackend ? packTrial(spec) : undefined;
  if (start === undefined) return withTrial(backend, spec, (trial) => work(scriptTrialOf(trial)));
  if (workers.length < count && workers.every(({ load }) => load > 0)) workers.push(new Worker(workers.length + 1));
  return workers.reduce((a, b) => (b.load < a.load ? b : a)).withTrial(start, work);
}

function askedWorkers(): number | undefined {
  const asked = process.env.SEATRIAL_WORKERS;
  if (asked && !/^\d+$/.test(asked)) throw new InputError(`SEATRIAL_WORKERS must be a whole number, and is "${asked}"`);
  return asked ? Number(asked) : undefined;
}
