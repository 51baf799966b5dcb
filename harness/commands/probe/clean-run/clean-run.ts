import { at, equal, type Json, type KubeObject } from '../../../../fakes/values/json.ts';
import type { Attempt } from '../../../attempt/attempt.ts';
import { type Change, compareClusters, type FieldChange } from '../../../objects/compare.ts';
import { identity } from '../../../objects/reference.ts';
import { attentionEntries, findStamp, type Stamp, stampedVersion, warningLines } from '../../../objects/stamp.ts';
import { recordedLines } from '../../../expect/named.ts';
import { Inconclusive } from '../experiments/experiment.ts';
import { withoutRepeatedRevisions } from './helm-history.ts';
import { Mask } from './varying-values.ts';
import { unmetWaits, waitedInVain, withCluster } from './run-script.ts';
import type { Subject } from './subject.ts';

const DAY_MS = 86_400_000;
/** Changes every part of a date, the weekday too. */
const SHIFT_MS = 400 * DAY_MS + ((13 * 60 + 7) * 60 + 11) * 1000 + 111;

/** The script does not work on a state even when it is left alone. */
export class DoesNotWork extends Error {
  readonly attempt: Attempt;

  constructor(attempt: Attempt) {
    super(`it exits ${attempt.exit} when nothing is done to it`);
    this.attempt = attempt;
  }
}

/** What a script does when it is left alone: the reference for every probe. */
export class CleanRun {
  readonly subject: Subject;
  readonly attempt: Attempt;
  readonly mask: Mask;
  /** Only if the script moves it. Otherwise exit 0 is all that says it has finished. */
  readonly stamp?: { at: Stamp; final: Json | undefined };

  /** Runs it twice, to learn what may vary. */
  static async of(subject: Subject): Promise<CleanRun> {
    return (await CleanRun.once(subject)).masked();
  }

  /** Enough to see what it does to each object, but not to compare with. */
  static async once(given: Subject): Promise<CleanRun> {
    const subject = { ...given, startAt: given.startAt ?? Date.now() - (Date.now() % DAY_MS) };
    const attempt = await succeed(subject);
    const stored = new Set(attempt.before.map(identity));
    const placed = (object: KubeObject) => ({ ...object, metadata: { ...object.metadata, namespace: 'default' } });
    const state = subject.state.map((object) =>
      !stored.has(identity(object)) && stored.has(identity(placed(object))) ? placed(object) : object,
    );
    return new CleanRun({ ...subject, state, stamp: subject.stamp ?? apparentStamp(attempt) }, attempt, attempt);
  }

  private constructor(subject: Subject, attempt: Attempt, shifted: Attempt) {
    this.subject = subject;
    this.attempt = attempt;
    this.mask = new Mask(attempt.before, attempt.after, shifted.after);
    if (subject.stamp === undefined) return;
    const final = stampedVersion(attempt.after, subject.stamp);
    if (!equal(final, stampedVersion(attempt.before, subject.stamp))) this.stamp = { at: subject.stamp, final };
  }

  async masked(): Promise<CleanRun> {
    const startAt = (this.subject.startAt ?? 0) + SHIFT_MS;
    const shifted = await succeed({ ...this.subject, startAt, state: withLongerHistory(this.state) });
    return new CleanRun(this.subject, this.attempt, shifted);
  }

  get state(): KubeObject[] {
    return this.subject.state;
  }

  /** Whether a runner would go on to the next migration, now or when it next looks. */
  isStamped({ after, exit }: Attempt): boolean {
    return this.stamp ? equal(stampedVersion(after, this.stamp.at), this.stamp.final) : exit === 0;
  }

  isFinished(attempt: Attempt): boolean {
    return attempt.exit === 0 && this.isStamped(attempt);
  }

  /** How a cluster differs from the result, but for what is masked and for the order of needs-attention entries. */
  differenceOf(objects: KubeObject[]): Change[] {
    const { after } = this.attempt;
    const changes = withoutRepeatedRevisions(compareClusters(after, objects), after, objects);
    return this.mask.unmasked(changes).flatMap((change) => {
      const isReordered = (field: FieldChange) =>
        this.isAttention(change.object, field) && equal(this.entries(after).sort(), this.entries(objects).sort());
      const fields = change.fields.filter((field) => !isReordered(field));
      return change.change === 'changed' && fields.length === 0 ? [] : [{ ...change, fields }];
    });
  }

  isAttention(object: KubeObject, { path }: FieldChange): boolean {
    const { stamp, attention = '' } = this.subject;
    return (
      stamp !== undefined &&
      findStamp([object], stamp) !== undefined &&
      equal(path, ['metadata', 'annotations', attention])
    );
  }

  /** The lines that ask for an operator's attention: warnings, and what is recorded in ConfigMaps. */
  reports(attempt: Attempt): string[] {
    const after = attempt.after.filter(({ kind }) => kind === 'ConfigMap');
    return [...warningLines(attempt, this.subject.warningPattern), ...recordedLines({ ...attempt, after })];
  }

  entries(objects: KubeObject[]): string[] {
    const { stamp, attention } = this.subject;
    return stamp && attention ? attentionEntries(objects, stamp, attention) : [];
  }
}

async function succeed(subject: Subject): Promise<Attempt> {
  const attempt = await withCluster(subject, (run) => run());
  if (attempt.exit === 0) return attempt;
  const [wait] = unmetWaits(attempt);
  throw wait && !subject.mayFail ? new Inconclusive(waitedInVain(wait)) : new DoesNotWork(attempt);
}

/** The fake cluster draws uids, generated names and addresses from its revision, where a real one draws at random. */
function withLongerHistory(state: KubeObject[]): KubeObject[] {
  const revision = state.reduce((most, { metadata }) => Math.max(most, Number(metadata.resourceVersion) || 0), 0);
  const [first = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default' } }, ...rest] = state;
  return [{ ...first, metadata: { ...first.metadata, resourceVersion: String(revision + 1_000_003) } }, ...rest];
}

/** A script whose last write sets a ConfigMap's `data.version` to a whole number has stamped it. */
function apparentStamp({ calls }: Attempt): Stamp | undefined {
  const written = calls.flatMap(({ accesses }) => accesses).findLast(({ action }) => action === 'write')?.objects[0];
  const version = at(written, 'data', 'version');
  if (written?.kind !== 'ConfigMap' || typeof version !== 'string' || !/^\d+$/.test(version)) return undefined;
  return { namespace: written.metadata.namespace ?? 'default', name: written.metadata.name };
}
