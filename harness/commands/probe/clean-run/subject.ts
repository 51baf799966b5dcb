import type { Backend } from '../../../attempt/backend.ts';
import type { AttemptSpec } from '../../../attempt/spec.ts';
import type { Stamp } from '../../../objects/stamp.ts';
import type { TrialSpec } from '../../../attempt/trial.ts';
import type { CaseSpec } from '../../../case/schema.ts';
import type { Acceptance } from '../acceptance.ts';

/** A script and a state on which it should work. */
export interface Subject extends TrialSpec {
  /** The script, as reports name it. */
  script: string;
  /** The case that it comes from, if one does. */
  origin?: string;
  /** Without faults. */
  spec: AttemptSpec;
  /** For a script inside another file: how a case in some folder finds it there, as it is by then. */
  sourceFrom?: (folder: string) => Pick<CaseSpec, 'script' | 'env'>;
  stamp?: Stamp;
  attention?: string;
  warningPattern?: string;
  accept: Acceptance[];
  /** Its case is about a failure, so the script need not work here. */
  mayFail?: boolean;
  backend: Backend;
}
