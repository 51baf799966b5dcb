import { isHelmRelease } from '../../fakes/controllers/flux/helm-release.ts';
import { applierOf, isPrunable } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { FORCE_AT } from '../../fakes/controllers/flux/status.ts';
import { at, equal, type KubeObject } from '../../fakes/values/json.ts';
import { objectAt } from '../../fakes/values/paths.ts';
import { type Attempt, attempt } from '../attempt/attempt.ts';
import { isWrite } from '../attempt/calls/call.ts';
import { steer } from '../attempt/control.ts';
import type { Problem } from '../attempt/problem.ts';
import { startRecord } from '../attempt/record.ts';
import type { AttemptSpec, HookSpec } from '../attempt/spec.ts';
import { type Trial, withTrial } from '../attempt/trial.ts';
import { fakeBackend } from '../backends/fake/backend.ts';
import { warn } from '../system/warn.ts';
import { findLosses, holdsAnyData } from '../timeline/losses.ts';
import { entriesOf, Timeline, UPGRADE } from '../timeline/timeline.ts';
import { afterCures, applyCures } from './cures.ts';
import { type Backlog, uidOf } from './flux/backlog.ts';
import { liveReleases } from './flux/release-order.ts';
import { allOutcomes, type Cure, hasFailed, isUpgrade, type UpgradeAttempt } from './outcome.ts';
import type { Upgrade } from './upgrade.ts';

export type UpgradeSpec = HookSpec & Pick<AttemptSpec, 'stalled' | 'failing'>;

/** A call can wake Flux only by writing one of these. */
const WAKING = /^(helmreleases\.|configmaps$|secrets$)/;

/**
 * Lets Flux upgrade the releases after some attempts, on each schedule on which the real Flux could end differently. In
 * those attempts it reacted only when a script waited. Gives the worse of its two orders after that, and the other
 * schedules as alternatives. To go on from there, restart the trial.
 */
export async function attemptUpgrade(
  trial: Trial,
  upgrade: Upgrade,
  spec: UpgradeSpec,
  earlier: Attempt[],
): Promise<UpgradeAttempt> {
  const follow = (isReversed: boolean) => followSchedule(trial, upgrade, spec, earlier, { isReversed });
  const orders = [await follow(false)];
  if (orders[0]!.races.length > 0) orders.push(await follow(true));
  for (const key of upgrade.charts.idleKeys()) warn(`\`charts.use\` has the key ${key}, which matches no release`);

  const losses = (attempt: Attempt) => findLosses(attempt, new Timeline([attempt])).length;
  const failures = (attempt: UpgradeAttempt) => allOutcomes(attempt).filter(hasFailed).length;
  const [worst, ...others] = orders.toSorted((a, b) => losses(b) - losses(a) || failures(b) - failures(a));
  const isReversed = worst !== orders[0];
  const schedule = { isReversed, isPrompt: true };
  const mayDiffer = (upgrade.isPublishedFirst && earlier.length > 0) || givesFluxWork([...earlier, worst!], upgrade);
  const prompt =
    mayDiffer && !earlier.some(isUpgrade) ? [await followPromptly(trial, upgrade, spec, earlier, schedule)] : [];
  if (worst!.syncs && sparesByHand(earlier)) {
    const resynced = await followSchedule(trial, upgrade, spec, earlier, { isReversed, resyncs: true });
    prompt.push({ ...resynced, prompt: { migrations: earlier, isOnNewCharts: false, isResynced: true } });
  }
  const cured = await afterCures(worst!, (cures) =>
    followSchedule(trial, upgrade, spec, earlier, { isReversed, cures }),
  );
  return Object.assign(worst!, { alternatives: [...others, ...prompt, ...(cured ? [cured] : [])] });
}

interface Schedule {
  isReversed: boolean;
  /** Flux reacts at once, also to the calls of a hook. */
  isPrompt?: boolean;
  /** It first works on the charts from before the upgrade. */
  startsEarly?: boolean;
  /** The Kustomizations first apply the old manifests again, as they do at each interval. */
  resyncs?: boolean;
  cures?: Cure[];
}

/** The upgrade on a fork of a trial. */
async function followSchedule(
  trial: Trial,
  upgrade: Upgrade,
  spec: UpgradeSpec,
  earlier: Attempt[],
  schedule: Schedule,
): Promise<UpgradeAttempt> {
  const record = await startRecord(trial);
  const fork = await trial.fork(new Timeline(earlier).causeOf);
  steer(fork, { ...spec, reactions: [] }, []);
  const { backlog, cluster, syncs } = await upgrade.onFork(fork, earlier, schedule);
  applyCures(schedule.cures ?? [], cluster);
  if (schedule.isPrompt) reactAtOnce(fork, backlog);
  if (schedule.startsEarly) backlog.wakeAll();
  if (schedule.startsEarly) await backlog.drain();
  await backlog.upgrade();
  const recorded = await record.finish(fork);

  // The new chart mends a release that fails on the old one, but brings no data back.
  const doubts = holdsAnyData(recorded.whole.before) ? [upgrade.awaken(trial)?.earlyDoubts, backlog.earlyDoubts] : [];
  const outcomes = liveReleases(cluster.context.api).flatMap((release) => {
    const outcome = backlog.outcomes.get(uidOf(release));
    const doubt = doubts.map((each) => each?.get(uidOf(release))).find(Boolean);
    return outcome ? { ...(doubt && !('message' in outcome) ? doubt : outcome), release } : [];
  });
  return {
    ...{ ...recorded, name: UPGRADE, exit: 0, stdout: '', stderr: '', calls: [], gaps: [], alternatives: [] },
    notes: [...upgrade.implied.notes(), ...upgrade.charts.notes()],
    untriedCharts: upgrade.charts.given.untried(),
    problems: cluster.problems,
    outcomes: upgrade.baseline.withDeleted(outcomes, [...earlier, recorded]),
    syncs: await syncs?.outcomes(),
    races: cluster.touches.races(cluster.context.api),
  };
}

/** The whole story again, in memory, with a Flux that reacts at once. */
async function followPromptly(
  trial: Trial,
  upgrade: Upgrade,
  spec: UpgradeSpec,
  earlier: Attempt[],
  schedule: Schedule,
) {
  const isOnNewCharts = upgrade.isPublishedFirst;
  const again = await withTrial(fakeBackend, upgrade.start!, async (own): Promise<UpgradeAttempt | undefined> => {
    const backlog = upgrade.awaken(own)!;
    reactAtOnce(own, backlog);
    const migrations: Attempt[] = [];
    for (const first of earlier) {
      const second = { ...(await attempt(own, first.spec!, { before: () => backlog.drain() })), name: first.name };
      const isKnown = ({ kind }: Problem) => kind === 'unfired' || first.problems.some((each) => each.kind === kind);
      if (!second.problems.every(isKnown)) return undefined;
      migrations.push({ ...second, problems: first.problems });
      if (second.exit === 0 || first.exit !== 0) continue;
      const stopped = { ...(await (await startRecord(own)).finish(own)), outcomes: [], races: [], alternatives: [] };
      const prompt = { migrations, failed: migrations.at(-1), isOnNewCharts };
      return isOnNewCharts || givesFluxWork(migrations, upgrade)
        ? { ...second, ...stopped, calls: [], problems: [], prompt }
        : undefined;
    }
    if (givesFluxWork(migrations, upgrade) !== givesFluxWork(earlier, upgrade)) return undefined;
    return {
      ...(await followSchedule(own, upgrade, spec, migrations, schedule)),
      prompt: { migrations, isOnNewCharts },
    };
  });
  if (again) return again;
  // A script may need the real backend, or do something else on its second run. Flux then reacts once they are all done.
  const late = await followSchedule(trial, upgrade, spec, earlier, { ...schedule, startsEarly: true });
  return { ...late, prompt: { migrations: earlier, isOnNewCharts } };
}

function reactAtOnce(trial: Trial, backlog: Backlog): void {
  trial.onAnswer = async ({ accesses }) => {
    if (accesses.some((access) => isWrite(access) && WAKING.test(access.type))) await backlog.drain();
  };
}

/** Whether a call makes or changes a HelmRelease that may have an old chart, or changes what its values come from. */
function givesFluxWork(attempts: Attempt[], { baseline }: Upgrade): boolean {
  const inputIn = (object: KubeObject | undefined) => [
    { ...objectAt(object, 'spec'), suspend: null },
    object?.data ?? null,
    at(object?.metadata, 'annotations', FORCE_AT) ?? null,
  ];
  return attempts
    .flatMap(entriesOf)
    .some(
      ({ before, after, origin }) =>
        origin === 'call' &&
        (isHelmRelease(after ?? before)
          ? after && baseline.hadSourceOf(after)
          : baseline.gaveValues(after ?? before)) &&
        !equal(inputIn(before), inputIn(after)),
    );
}

/** Whether a call keeps a Kustomization from pruning an object, by a change that its next apply may undo. */
function sparesByHand(attempts: Attempt[]): boolean {
  const pruner = (object?: KubeObject) => object && isPrunable(object) && applierOf(object);
  return attempts
    .flatMap(entriesOf)
    .some(
      ({ before, after, origin }) => origin === 'call' && after && pruner(before) && pruner(before) !== pruner(after),
    );
}
