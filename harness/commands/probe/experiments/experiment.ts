import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { Attempt } from '../../../attempt/attempt.ts';
import type { Call } from '../../../attempt/calls/call.ts';
import type { Change } from '../../../objects/compare.ts';
import type { Fault, Reaction } from '../../../attempt/spec.ts';
import type { ExpectationSpec } from '../../../case/schema-expect.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import type { Sample } from '../sample/sample.ts';

export type Probe = (sample: Sample) => Experiment[];

/** One thing to do to a script. It reads "when `what` `how`", as in "when spec.values" "is false". */
export interface Experiment {
  /** Of the experiments on one script that share a key, one is tried. */
  key: string;
  what: string;
  how: string;
  /** What an acceptance is matched against. */
  call?: Call;
  path?: string;
  /** The objects that it makes no sense without. */
  needs?: KubeObject[];
  /** Is given the clean run on some state that has what it needs. Resolves to nothing if the script stands it. */
  run(clean: CleanRun): Promise<Verdict | undefined>;
  /** The same on a smaller scale. */
  smaller?(): Experiment | undefined;
}

export type Severity = 'error' | 'warning';

export interface Verdict {
  severity: Severity;
  /** What went wrong. Verdicts of one probe with the same outcome and cause are one finding. */
  outcome: string;
  cause?: string;
  /** The attempt that shows it. */
  attempt: Attempt;
  /** From the clean run's result to this one's. */
  difference: Change[];
  repro: Repro;
}

/** Nothing is lost, since the migration runs again, but nothing tells the upgrade to stop. */
export const HELD_BACK = { severity: 'warning', outcome: 'the script exits 0 with the stamp held back' } as const;

/** A case that fails now, and allows every sensible way of mending the script. */
export interface Repro {
  state: KubeObject[];
  attempts: (Disturbance & { expect: ExpectationSpec })[];
}

export interface Disturbance {
  faults?: Fault[];
  reactions?: Reaction[];
  timeout?: number;
}

/** An experiment that proves nothing either way. */
export class Inconclusive extends Error {}
