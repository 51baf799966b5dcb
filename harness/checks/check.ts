import type { Cause } from '../../fakes/controllers/cause.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { counted } from '../../fakes/values/text.ts';
import type { Attempt } from '../attempt/attempt.ts';
import type { Stamp } from '../objects/stamp.ts';
import type { KnownTypes } from '../state/known-types.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Race } from '../upgrade/flux/release-order.ts';
import { isUpgrade, type Outcome, type UpgradeAttempt } from '../upgrade/outcome.ts';

/** An error fails the verdict, and a notice is only shown. */
export const SEVERITIES = ['error', 'inconclusive', 'notice'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** What a user knows a finding by. Reports, `--fail-on`, `accept`, cases and the manual all read this. */
export interface FindingType {
  type: string;
  severity: Severity;
  /** The heading of its findings, and the label of one object's row on the page if that differs. */
  title: string;
  label?: string;
  /** One sentence for the manual's table. */
  summary: string;
  /** Of an error: what to do about it, for the same table. */
  advice?: string;
  /** Its message does not name the object, so that equal findings share one line. */
  isGrouped?: boolean;
  /** Its line goes on with the chain of causes. */
  showsCause?: boolean;
  /** A notice that is not folded away, and has a count at the top of the page. */
  isProminent?: boolean;
  /** A script writes its messages. They are grouped by their reason, and counted with these nouns. */
  nouns?: [one: string, many: string];
  /** It could never be found without charts. */
  needsCharts?: boolean;
}

/** One way of looking at a timeline. Several checks may give findings of one type. */
export interface Check extends FindingType {
  /** The name of its type, unless given. */
  name?: string;
  /** Why it may leave a rehearsal inconclusive. The manual lists these. */
  reasons?: Reason[];
  /** What the verdict's line says of its findings that are not accepted, given the names of each one's objects. */
  clause?(objects: string[][]): string[];
  /** Does what takes time, such as a render, once for each of the upgrade's schedules. `run` follows. */
  prepare?(upgrade: UpgradeAttempt): Promise<void>;
  /** Absent if only the command that runs the migrations can find it. */
  run?(timeline: Timeline, setting: Setting): Observation[];
}

export type Reason = [why: string, whatToDo: string];

/** What a check knows beside the timeline. */
export interface Setting {
  knownTypes: KnownTypes;
  hasCharts: boolean;
  /** The manifests are in git and there is no script, so a mend has to be an edit. */
  isGitOnly?: boolean;
  stamp?: Stamp;
  attention?: string;
  warningPattern?: string;
  /** Whether any of the scripts names a key of the values. Absent if they are not all known. */
  scriptsMention?: (word: string) => boolean;
  /** With `--base`: the migrations that differ from that revision, and the highest stamp that a cluster may have. */
  shipped?: { revision: string; edits: MigrationEdit[]; stamp: number };
}

export interface MigrationEdit {
  number: number;
  name: string;
  change: 'changed' | 'added';
}

/** What a check reports. */
export interface Observation {
  /** The check's own, unless given. */
  type?: string;
  message: string;
  /** Go in brackets after the message. */
  details?: string[];
  objects: KubeObject[];
  /** Absent if it is about the timeline as a whole. */
  attempt?: Attempt;
  cause?: Cause;
  /** What the objects were before, in place of a cause. */
  background?: string;
  /** How to avoid it: a command from `kubectlOn`, wherever one does that. That of its cause, for an error that gives none. */
  mend?: string;
  /** It only follows from another finding, and goes when that is mended. */
  isKnockOn?: boolean;
  /** Of a doubt: the type of the finding that it may hide. To accept that is to accept the doubt. */
  hides?: string;
  /** The file of a case that reproduces it. */
  repro?: string;
}

/** A doubt always says what to do. */
export type Doubt = Observation & ({ mend: string } | { type: 'note' | 'warning' });

export interface Finding extends Observation {
  type: string;
  check: string;
  /** The schedule that it depends on, if the real Flux may follow another. */
  condition?: Condition;
  /** The reason that the user gave for it. */
  accepted?: string;
}

/** Without a `race`, no single pair of releases is known to decide it. */
export type Condition =
  /** It shows only once the failures of these releases are mended. */
  | { kind: 'cured'; releases: KubeObject[] }
  | { kind: 'old-charts' | 'new-charts' | 'prompt' | 'resynced' | 'late' }
  | { kind: 'order'; race?: Race };

export const INCONCLUSIVE: FindingType = {
  type: 'inconclusive',
  severity: 'inconclusive',
  title: 'Inconclusive',
  summary: 'Something was not tried, or the real cluster may end otherwise. The finding says what to do.',
  isGrouped: true,
};

export const NOTE: FindingType = {
  type: 'note',
  severity: 'notice',
  title: 'Notes',
  label: 'Note',
  summary: 'Something that seatrial assumed or left out, and that does not decide the verdict.',
  isGrouped: true,
};

export function doubtCheck(
  name: string,
  reasons: Reason[],
  run: (timeline: Timeline, setting: Setting) => Doubt[],
): Check {
  return { ...INCONCLUSIVE, name, reasons, run };
}

/** A `clause` that counts the different objects. */
export function countingObjects(one: string, many: string): Check['clause'] {
  return (objects) => [counted(new Set(objects.flat()).size, one, many)];
}

/** The outcome of each release, with the upgrade that gave it. */
export function outcomesOf(
  { attempts }: Timeline,
  pick = ({ outcomes }: UpgradeAttempt) => outcomes,
): (Outcome & { attempt: UpgradeAttempt })[] {
  return attempts.filter(isUpgrade).flatMap((attempt) => pick(attempt).map((each) => ({ ...each, attempt })));
}
