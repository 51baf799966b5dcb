import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import { distinct, groupBy } from '../../../fakes/values/groups.ts';
import { equal } from '../../../fakes/values/json.ts';
import { attempt } from '../../attempt/attempt.ts';
import type { Call } from '../../attempt/calls/call.ts';
import { missingPodNotes } from '../../attempt/calls/gaps.ts';
import { matchesCall } from '../../attempt/rules/match.ts';
import { withTrial } from '../../attempt/trial.ts';
import { type Place, placesOf, reachOf, writesStamp } from '../../edits/reach/reach.ts';
import { scriptsOfSpec } from '../../edits/reach/spec-scripts.ts';
import { withMarks } from '../../edits/shell/marks.ts';
import { matchesGlob, type TypeNames } from '../../objects/reference.ts';
import { type Reach, reachText } from '../../report/reach.ts';
import { inParallel } from '../../system/jobs.ts';
import { type CleanRun, CleanRunFailed } from './clean-run/clean-run.ts';
import { Inconclusive, specWith, unmetWaitMessage, unmetWaits } from './clean-run/run-script.ts';
import type { Acceptance, Subject } from './clean-run/subject.ts';
import { draftNotes, refusalOnDraft } from './drafted.ts';
import type { Experiment } from './experiments/experiment.ts';
import { CLEAN, shellErrors } from './probes/shell-errors.ts';
import { type ProbeName, PROBES } from './probes/table.ts';
import { lastErrorLines } from './report/symptoms.ts';
import { type Sample, sampleOf } from './sample/sample.ts';

const IDLE =
  'the clean run does no work, so there is nothing to probe: give the script a state and environment in which it has some';

/** An experiment, ready to run. */
export interface Task {
  probe: ProbeName | typeof CLEAN;
  script: string;
  /** Tasks with the same key are run once. The key also decides the shard. */
  key: string;
  /** Its position in the plan, which is also its place in the report. */
  order: number;
  experiment: Experiment;
  sample: Sample;
  acceptedBy: Acceptance[];
}

/** Makes the clean runs, and lists what there is to try. */
export async function planOf(subjects: Subject[], probes: ProbeName[], jobs: number, tick: () => void) {
  const parts = await inParallel(subjects, jobs, (subject) => planFor(subject, probes).finally(tick));
  if (!parts.some(Boolean)) throw new InputError('there is nothing to probe: no case has a run that succeeds');
  const tasks = parts.flatMap((part) => part?.tasks ?? []);
  const inconclusive = parts.flatMap((part) => part?.inconclusive ?? []);
  const notes = [...subjects.flatMap(draftNotes), ...parts.flatMap((part) => part?.notes ?? [])];
  const reach: (Reach & { script: string })[] = [];
  for (const group of groupBy(subjects.entries(), ([, { script }]) => script)) {
    const [[, { script }]] = group;
    const own = group.flatMap(([i]) => parts[i] ?? []);
    const places = own.flatMap((part) => part.places ?? []);
    const reached = reachOf(places);
    const doubt = (message: string) => inconclusive.push({ script, message });
    if (places.length > 0) reach.push({ script, ...reached });
    if (own.length === 0) notes.push(`${script} is not probed, since it fails in each of its cases`);
    else if (own.every(({ isIdle }) => isIdle)) doubt(IDLE);
    else if (own.some((part) => part.tasks) && reached.writes.ran === 0 && !own.some(({ hasWork }) => hasWork))
      doubt(
        `the clean run reaches no write but the stamp (${reachText(reached)}): if it has others, give it a state on which they run`,
      );
    else if (tasks.length === 0 && own.some((part) => part.tasks))
      doubt(`nothing was tried: ${probes.join(', ')} had no experiment for this script`);
  }
  return {
    tasks: distinct(tasks, ({ key }) => key).map((task, order) => ({ ...task, order })),
    inconclusive,
    reach,
    notes: [...new Set(notes)],
  };
}

/** The tasks that fit a budget. They are taken from each script's probes in turn, so that every probe gets a share. */
export function withinBudget(tasks: Task[], budget: number): Set<Task> {
  const turns = groupBy(tasks, ({ script, probe }) => `${probe} ${script}`).flatMap((group) =>
    group.map((task, turn) => ({ task, turn })),
  );
  turns.sort((a, b) => a.turn - b.turn);
  return new Set(turns.slice(0, budget).map(({ task }) => task));
}

/** The part of the plan for one subject, or undefined if its script fails as its case expects. */
async function planFor(subject: Subject, probes: ProbeName[]) {
  const { script, origin } = subject;
  const entry = (why: string) => ({ script, message: `the clean run${origin ? ` of ${origin}` : ''}: ${why}` });
  const { failure, places } = subject.drafted ?? {};
  if (failure)
    return { inconclusive: [entry(`no draft was found on which it succeeds, so give --state: ${failure}`)], places };
  try {
    const sample = await sampleOf(subject);
    const { clean } = sample;
    const { calls, whole } = clean.attempt;
    const [wait] = unmetWaits(clean.attempt);
    const doubts = [wait && unmetWaitMessage(wait, clean.attempt), refusalOnDraft(clean)];
    const experiments = probes.flatMap((probe) => PROBES[probe](sample).map((each) => taskOf(probe, each, sample)));
    return {
      tasks: [...shellErrors(sample).map((experiment) => taskOf(CLEAN, experiment, sample)), ...experiments],
      inconclusive: doubts.flatMap((why) => (why ? entry(why) : [])),
      isIdle: isIdle(clean),
      hasWork: calls.some((call) => call.effect === 'write' && !writesStamp(call, clean.subject.stamp)),
      places: await placesReached(clean),
      notes: [...(origin ? [] : stampNotes(subject, sample)), ...missingPodNotes(calls, whole.before)],
    };
  } catch (error) {
    if (error instanceof Inconclusive) return { inconclusive: [entry(error.message)] };
    if (!(error instanceof CleanRunFailed)) throw error;
    if (subject.mayFail) return undefined;
    const why = [error.message, ...lastErrorLines(error.attempt).slice(-1)].join(': ');
    if (origin ?? subject.drafted) return { inconclusive: [entry(why)] };
    throw new InputError(`probing needs a state on which the script works, but ${why}`);
  }
}

/** The script ends before it begins its work: at most it reads the stamp. */
function isIdle(clean: CleanRun): boolean {
  const { calls, files } = clean.attempt;
  const readsStamp = ({ effect, accesses }: Call) =>
    effect === 'read' &&
    accesses.length > 0 &&
    accesses.every(({ action, objects }) => action === 'get' && objects.some((each) => clean.isStampObject(each)));
  return (
    calls.every((call) => !call.stubbed && (call.effect === 'none' || readsStamp(call))) &&
    equal(Object.fromEntries(files), clean.subject.files ?? {})
  );
}

function taskOf(probe: Task['probe'], experiment: Experiment, sample: Sample): Omit<Task, 'order'> {
  const { subject, attempt } = sample.clean;
  const { script, spec, accept } = subject;
  const acceptedBy = accept.filter((each) => each.probe === probe && accepts(each, experiment, attempt.types));
  const text = 'inline' in spec.script ? spec.script.inline : '';
  const { args, env, shell, jq, helmVersion, stubs, reactions } = spec;
  const { stalled, failing, serviceAccount, backoff, stdin } = spec;
  const cluster = [subject.control?.groups, stalled, failing, serviceAccount, backoff];
  const setting = [text, args, env, shell, jq, helmVersion, stubs, reactions, subject.files, cluster, stdin];
  const key = stringifyJson([script, setting, probe, experiment.key, acceptedBy.map(({ id }) => id)]);
  return { probe, script, key, experiment, sample, acceptedBy };
}

/** An acceptance's `path` also covers the paths under it. */
function accepts({ call, path }: Acceptance, experiment: Experiment, types: TypeNames): boolean {
  const { call: probed, path: changed = '' } = experiment;
  return (
    (call === undefined || (probed !== undefined && matchesCall(call, probed, types))) &&
    (path === undefined || ['', '.*', '[*'].some((rest) => matchesGlob(path.replace(/^\$\./, '') + rest, changed)))
  );
}

function stampNotes(given: Subject, { clean: { stamp } }: Sample): string[] {
  if (!stamp) return given.stamp ? ['the clean run does not move the stamp, so exit 0 alone counts as finished'] : [];
  const name = `configmap/${stamp.at.namespace}/${stamp.at.name}`;
  return given.stamp ? [] : [`${name} is taken to be the stamp, since the last write sets its version`];
}

/** Which parts of the script a clean run reaches. The trace is a run of its own, so no experiment meets a marked copy. */
async function placesReached({ subject, attempt: clean }: CleanRun): Promise<Place[]> {
  const scripts = scriptsOfSpec(subject.spec);
  if (scripts.length === 0) return [];
  const traced = await withMarks(specWith(subject.spec), scripts, async (marked) => {
    const { exit, calls } = await withTrial(subject.backend, subject, (trial) => attempt(trial, marked.spec));
    const ran = marked.take();
    // A script that does something else as a copy is judged by its calls alone.
    return exit === clean.exit && calls.length === clean.calls.length && ran.size > 0 ? ran : undefined;
  });
  return placesOf(scripts, { calls: clean.calls, traced, stamp: subject.stamp });
}
