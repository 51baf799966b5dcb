import type { Backend } from '../../../attempt/backend.ts';
import type { AttemptSpec, CallPattern } from '../../../attempt/spec.ts';
import type { Stamp } from '../../../objects/stamp.ts';
import type { TrialSpec } from '../../../attempt/trial.ts';
import type { State } from '../../../state/read.ts';
import type { Draft } from '../../../draft/draft.ts';
import type { CaseSpec } from '../../../case/schema/case.ts';
import type { SecretMask } from '../../../state/secrets/secret-mask.ts';

/** A script and a state on which it should work. */
export interface Subject extends TrialSpec {
  /** The script, as reports name it. */
  script: string;
  /** The case that it comes from, if one does. */
  origin?: string;
  /** The state as its files gave it, which tells what is known of each type. */
  read: State;
  /** Present if the user gave no state. */
  drafted?: Draft;
  /** Without faults. */
  spec: AttemptSpec;
  /** For a script embedded in another file: the keys with which a case saved in `folder` refers to that file. */
  sourceFrom?: (folder: string) => Pick<CaseSpec, 'script' | 'env'>;
  stamp?: Stamp;
  attention?: string;
  warningPattern?: string;
  accept: Acceptance[];
  /** Its case expects a failure, so a clean run that fails is skipped and not reported. */
  mayFail?: boolean;
  backend: Backend;
  /** Shared by all subjects, since they share a report. */
  mask: SecretMask;
}

/** An entry of a case's `accept` list, which marks some findings as deliberate. */
export interface Acceptance {
  probe: string;
  call?: CallPattern;
  path?: string;
  reason: string;
  /** Cases that inherit the entry from their file's defaults share this id. */
  id: string;
  /** `file:line` */
  where: string;
}
