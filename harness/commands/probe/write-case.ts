import path from 'node:path';
import { Cluster } from '../../../fakes/cluster/cluster.ts';
import { namesOf } from '../../../fakes/cluster/types/crd.ts';
import { isCrd, isOfType } from '../../../fakes/cluster/types/seed.ts';
import { CONTROLLER_GROUPS } from '../../../fakes/controllers/controller.ts';
import { equal, type KubeObject } from '../../../fakes/values/json.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import type { CaseSpec } from '../../case/schema/case.ts';
import { namesObject, parseReference } from '../../objects/reference.ts';
import { saveCase, type SavedKeys } from '../../repro/save-case.ts';
import { dropObjects } from '../../repro/shrink.ts';
import { findObject, withoutObjects } from '../../state/edit.ts';
import { KnownTypes } from '../../state/known-types.ts';
import type { CleanRun } from './clean-run/clean-run.ts';
import { specWith } from './clean-run/run-script.ts';
import type { Subject } from './clean-run/subject.ts';
import type { Severity } from './experiments/experiment.ts';
import { messageOf } from './report/document.ts';
import { symptomsOf } from './report/symptoms.ts';
import { type FailedResult, findingKey, hasVerdict, runTask } from './results.ts';
import { grantsRights, withHolders } from './sample/relatives.ts';

const MOST_TRIES = 20;

/** Writes the smallest case that shows a finding, and resolves to its path. */
export async function writeCase(folder: string, id: string, first: FailedResult, severity: Severity) {
  const { found, clean } = await smallestFailure(first);
  const { task, verdict } = found;
  const { state = clean.state } = verdict;
  const { confined, ...spec } = withoutIdleEntries(clean.subject.spec, verdict.attempt, state);
  // Under confinement, sh is bash.
  if (confined) spec.shell ??= 'bash';
  const { sourceFrom, stamp, attention, warningPattern, files, startAt } = clean.subject;
  const { what, how } = task.experiment;
  const attempts = verdict.repro.map(({ expect, ...injection }) => {
    const { usualReactions, ...own } = injection;
    // An attempt's lists replace the case's.
    const { reactions, stalled } = specWith(spec, injection);
    return { ...own, ...((own.reactions ?? usualReactions) && { reactions }), ...(own.stalled && { stalled }), expect };
  });
  const readsClock = clean.attempt.calls.some(({ command }) => command === 'date');
  const keys = {
    name: `${task.probe}: ${what} ${how}`,
    stamp: stamp && `configmap/${stamp.namespace}/${stamp.name}`,
    attention,
    warningPattern,
    files,
    ...clusterKeys(clean.subject, state),
    clock: readsClock ? new Date(startAt ?? 0).toISOString() : undefined,
    ...(attempts.length > 1 ? { attempts } : attempts[0]),
  } as CaseSpec;
  const file = path.join(folder, severity === 'warning' ? 'warnings' : '', `${id}.case.yaml`);
  const triggers = [{ what, how, order: 0 }];
  const comment = messageOf({ triggers, outcome: verdict.outcome, evidence: symptomsOf(verdict) });
  const source = sourceFrom?.(path.resolve(path.dirname(file)));
  return saveCase(file, specWith(spec), { ...keys, ...source, state }, comment, clean.subject.mask);
}

/** A case is refused if it stalls or fails an object that it never has, and this one has fewer than its origin. */
function withoutIdleEntries(spec: AttemptSpec, attempt: Attempt, state: KubeObject[]): AttemptSpec {
  const seen = attempt.calls.flatMap(({ accesses }) => accesses.flatMap(({ objects }) => objects));
  const held = [...state, ...attempt.whole.before, ...attempt.whole.after, ...seen];
  const isUsed = (entry: string | { object: string }) =>
    held.some((object) =>
      namesObject(parseReference(typeof entry === 'string' ? entry : entry.object, attempt.types), object),
    );
  return { ...spec, stalled: spec.stalled?.filter(isUsed), failing: spec.failing?.filter(isUsed) };
}

/** Which controllers ran, and what they knew of the cluster. */
function clusterKeys({ control, read }: Subject, state: KubeObject[]): Partial<SavedKeys> {
  const { groups = [] } = control ?? {};
  const { header } = new KnownTypes(read, new Cluster(read.objects, Date.now).types);
  // Without a header, a type is known by its objects, and the case may have none left.
  const kinds = new Set(state.map(({ kind }) => kind));
  const losesType = groups.length > 0 && !read.complete && read.objects.some(({ kind }) => !kinds.has(kind));
  return {
    controllers: groups.length === CONTROLLER_GROUPS.length ? 'all' : groups,
    complete: read.complete || undefined,
    header: read.headers.length > 0 || losesType ? header : undefined,
  };
}

/** The same finding with as few objects as possible, and the clean run on those objects. */
async function smallestFailure(found: FailedResult): Promise<{ found: FailedResult; clean: CleanRun }> {
  const { needs = [] } = found.task.experiment;
  let best = { found, clean: await found.task.sample.including(needs) };

  async function stillFails(clean: CleanRun | undefined, experiment = best.found.task.experiment): Promise<boolean> {
    // A script that ignores a missing object today may require it once it is fixed, so no new call may fail.
    if (!clean || failedCalls(clean) > failedCalls(best.clean)) return false;
    const result = await runTask({ ...found.task, experiment }, clean);
    if (!hasVerdict(result) || findingKey(result) !== findingKey(found)) return false;
    best = { found: result, clean };
    return true;
  }

  const sizes = [best];
  for (let smaller; (smaller = best.found.task.experiment.smaller?.()); sizes.push(best)) {
    if (!(await stillFails(best.clean, smaller))) break;
  }
  // Near a limit such as a pipe's buffer, a script fails only sometimes, so the case goes back up by two sizes.
  best = sizes[Math.max(sizes.length - 3, 0)] ?? best;
  const optional = best.clean.state.filter((object) => !findObject(needs, object) && !isAlwaysKept(object, best.clean));
  await dropObjects(optional.reverse(), MOST_TRIES, async (objects) => {
    const { state, attempt } = best.clean;
    const rest = withoutObjects(state, objects);
    const held = attempt.controllers.length > 0 ? [...withHolders(rest, state)] : rest;
    const dropped = objects.filter((object) => !findObject(held, object));
    return dropped.length > 0 && stillFails(await best.clean.tryState(withoutObjects(state, dropped)));
  });
  // A case that was found on the stand-ins of Secrets expects what the script does with those.
  const masked = best.clean.subject.mask.state(best.clean.state);
  if (!equal(masked, best.clean.state)) await stillFails(await best.clean.tryState(masked));
  return best;
}

/** The stamp, the CRDs that give the other objects their schema, and the rights that a mended script may need. */
function isAlwaysKept(object: KubeObject, clean: CleanRun): boolean {
  if (grantsRights(object, clean.subject)) return true;
  return isCrd(object) ? clean.state.some((other) => isOfType(other, namesOf(object))) : clean.isStampObject(object);
}

function failedCalls({ attempt }: CleanRun): number {
  return attempt.calls.filter(({ exit }) => exit !== 0).length;
}
