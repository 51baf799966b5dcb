import type { KubeObject } from '../../fakes/values/json.ts';
import { type Attempt, attempt } from '../attempt/attempt.ts';
import { idleSteering } from '../attempt/control.ts';
import type { Problem } from '../attempt/problem.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import type { Trial } from '../attempt/trial.ts';

/** What can be done with a trial whose cluster may live in a worker: scripts can be run on it. */
export interface ScriptTrial {
  /** Is set by the time that the first attempt has ended. */
  volume?: string;
  attempt: (spec: AttemptSpec, keepFolder?: boolean) => Promise<Attempt>;
  idleSteering: (states: KubeObject[][]) => Promise<Problem[]>;
}

export function scriptTrialOf(trial: Trial): ScriptTrial {
  return {
    volume: trial.volume,
    attempt: (spec, keepFolder) => attempt(trial, spec, { keepFolder }),
    idleSteering: (states) => Promise.resolve(idleSteering(trial, states)),
  };
}
