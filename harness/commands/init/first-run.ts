import { InputError, onBadInput } from '../../../fakes/values/errors.ts';
import type { JsonObject, KubeObject } from '../../../fakes/values/json.ts';
import { valueAt } from '../../../fakes/values/paths.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import { fakeBackend } from '../../backends/fake/backend.ts';
import { isScriptStep, stepsOf } from '../../case/steps.ts';
import { draft } from '../../draft/draft.ts';
import { type Change, compareClusters, compareValues } from '../../objects/compare.ts';
import { identity } from '../../objects/reference.ts';
import { findStamp, parseStamp, stampedVersion } from '../../objects/stamp.ts';
import { referenceTo, type VaryingFields } from '../../repro/checks.ts';
import { changeCheck } from '../../repro/save-case.ts';
import { caseOf, type Needs, type Run, runOnce, runWithNeeds, type Subject } from './needs.ts';

/** A quarter of what `seatrial draft` spends, so that init stays quick. */
const DRAFT_BUDGET = 20;
/** A time that differs from now in every part, so that a value made from the date differs too. */
const OTHER_TIME = '2001-02-03T04:05:06Z';
export interface FirstRun extends Run {
  /** Present if the state is drafted. `again` is a run at another time, which shows the values that vary. */
  drafted?: { objects: KubeObject[]; again: Attempt };
}

/** The run that the first case repeats: on a drafted state if the script does more there, or else on the stamp alone. */
export async function firstRun(subject: Subject, known: Needs): Promise<FirstRun> {
  const bare = await runWithNeeds(subject, known, []);
  if (bare.attempt instanceof InputError || bare.attempt.problems.some(({ kind }) => kind === 'timeout')) return bare;
  const objects = await draftedObjects(subject, bare).catch(onBadInput(() => []));
  if (objects.length === 0) return bare;
  const run = await runWithNeeds(subject, bare, objects);
  if (!succeeded(run.attempt) || (succeeded(bare.attempt) && changesBesideStamp(run.attempt, run).length === 0))
    return bare;
  const keys = { ...subject.keys, complete: true, clock: OTHER_TIME };
  const again = await runOnce({ ...subject, keys }, run, run.state);
  // A case cannot name an object whose name is new each time.
  const isRepeatable = succeeded(again) && namesIn(again) === namesIn(run.attempt);
  return isRepeatable ? { ...run, drafted: { objects, again } } : bare;
}

/** Why the run proves nothing, as after a timeout or a call that is not modelled. */
export function problemOf({ attempt }: Run): string | undefined {
  return attempt instanceof InputError ? attempt.message : attempt.problems[0]?.message;
}

function changesBesideStamp({ before, after }: Attempt, { stamp }: Needs): Change[] {
  return compareClusters(before, after).filter(
    ({ object }) => !stamp || !findStamp([object], parseStamp(stamp.reference)),
  );
}

async function draftedObjects(subject: Subject, bare: Run): Promise<KubeObject[]> {
  // On a drafted state, the script may call programs that it did not reach on the empty one.
  const stubbed = [...new Set([...bare.stubbed, ...subject.programs])];
  const testCase = caseOf(subject, { ...bare, stubbed }, bare.state);
  const [step] = (await stepsOf(testCase)).filter(isScriptStep);
  const { spec, read: given, stamp } = testCase;
  const drafting = { ...spec, spec: step!.spec, given, stamp, backend: fakeBackend };
  const { objects } = await draft(drafting, DRAFT_BUDGET);
  // The stamp and its namespace are in the case already.
  const taken = new Set(given.objects.map(identity));
  return objects.filter((object) => !taken.has(identity(object)));
}

function succeeded(attempt: Attempt | InputError): attempt is Attempt {
  return !(attempt instanceof InputError) && attempt.exit === 0 && attempt.problems.length === 0;
}

function namesIn({ after }: Attempt): string {
  return after.map(identity).sort().join('\n');
}

/** The name of the first case, and an expectation of what the script did in its run. */
export function expectationOf(run: FirstRun): { name: string; expect: JsonObject } {
  const { attempt, stamp } = run;
  if (attempt instanceof InputError || problemOf(run))
    return { name: 'it runs on an empty cluster', expect: { exit: 0 } };
  const { before, after, types } = attempt;
  const changed = compareClusters(before, after).map(({ object }) => referenceTo(object, types));
  const version = stamp && stampedVersion(after, parseStamp(stamp.reference));
  const expect = {
    exit: attempt.exit,
    ...(typeof version === 'string' && { stamp: version }),
    changed: changed.length > 0 ? { exactly: changed } : 'none',
  };
  if (run.drafted) {
    const work = changesBesideStamp(attempt, run);
    const objects = objectChecks(work, attempt, run.drafted.again);
    return { name: 'it runs on a drafted cluster', expect: { ...expect, ...(work.length > 0 && { objects }) } };
  }
  return { name: attempt.exit === 0 ? 'it runs on an empty cluster' : 'it fails on an empty cluster', expect };
}

/** Checks each changed field. One that differs between the two runs, such as a date, only has to be present. */
function objectChecks(changes: Change[], { types }: Attempt, again: Attempt): JsonObject {
  const inOtherRun = new Map(again.after.map((object) => [identity(object), object]));
  const varying: VaryingFields = {
    along: (object, field) =>
      compareValues(valueAt(object, field), valueAt(inOtherRun.get(identity(object)), field)).map(() => ({})),
  };
  return Object.fromEntries(changes.map((change) => [referenceTo(change.object, types), changeCheck(change, varying)]));
}
