import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { Attempt } from '../../../attempt/attempt.ts';
import type { Call } from '../../../attempt/calls/call.ts';
import type { ExpectationSpec } from '../../../case/schema/expect.ts';
import type { Change } from '../../../objects/compare.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import type { Injection } from '../clean-run/run-script.ts';
import type { Sample } from '../sample/sample.ts';

export type Probe = (sample: Sample) => Experiment[];

/** One test of a script. Reports print "when `what` `how`", for example "when spec.values is false". */
export interface Experiment {
  /** If several experiments on one script have the same key, only the first is run. */
  key: string;
  what: string;
  how: string;
  /** What an acceptance is matched against. */
  call?: Call;
  path?: string;
  /** The objects that must be in the state. */
  needs?: KubeObject[];
  /** Why a drafted state may be to blame for what it finds. */
  doubt?: string;
  /** Gets a clean run on a state that holds `needs`. Resolves to undefined if the script passes. */
  run(clean: CleanRun): Promise<Verdict | undefined>;
  /** The same experiment with fewer objects, for shrinking. */
  smaller?(): Experiment | undefined;
}

export type Severity = 'error' | 'warning';

/** The attempts of a case that fails now, and that passes after any reasonable fix of the script. */
export type Repro = (Injection & { expect: ExpectationSpec })[];

export interface Verdict {
  severity: Severity;
  /** What went wrong. Verdicts of one probe with the same outcome and cause are one finding. */
  outcome: string;
  cause?: string;
  /** The attempt that shows it. */
  attempt: Attempt;
  /** How the attempt's result differs from the clean run's. */
  difference: Change[];
  repro: Repro;
  /** The state of the reproducing case, if it is not the clean run's. */
  state?: KubeObject[];
}

/** Only a warning: the migration will run again, but exit 0 lets the upgrade go on without it. */
export const HELD_BACK = { severity: 'warning', outcome: 'the script exits 0 with the stamp held back' } as const;

/** Judges an attempt that does not end like the clean run. `outcome` is used if it exits 0 and stamps. */
export function judgeEnd(clean: CleanRun, attempt: Attempt, outcome: string): Pick<Verdict, 'severity' | 'outcome'> {
  if (attempt.exit !== 0) return { severity: 'error', outcome: 'the script fails' };
  return clean.isStamped(attempt) ? { severity: 'error', outcome } : HELD_BACK;
}
