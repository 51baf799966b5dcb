import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import {
  dependenciesOf,
  findRelease,
  isObserved,
  isReadyRelease,
  placeOf,
} from '../../../fakes/controllers/flux/helm-release.ts';
import type { Result, Sources } from '../../../fakes/controllers/flux/sources.ts';
import { type Readiness, readinessIn } from '../../../fakes/controllers/flux/status.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { identity } from '../../objects/reference.ts';
import type { Progress } from '../../system/progress.ts';
import { hasFailed, type Outcome, untried } from '../outcome.ts';
import { Limits } from './limits.ts';
import { blockedBy } from './next-work.ts';
import { inOrder, liveReleases } from './release-order.ts';
import type { UpgradeCluster, Work, Worked } from './release-work.ts';

/** Flux gets to the work that it has put off once a script has waited this long. */
const CATCH_UP_MS = 2000;
/** For each job. */
const TURNS_AHEAD = 6;

/** How one part of the story offers its charts. */
export interface Offering {
  /** The work that a release needs, or else its outcome. `isEarly` says that the upgrade has not reached it yet. */
  workFor(release: KubeObject, isEarly: boolean): Promise<Work | Outcome>;
  overlooks: Sources['overlooks'];
  /** What a release that needs no work goes on saying, if it was failing before. */
  lastingFailure?(release: KubeObject): Readiness | undefined;
  /** The Kustomizations of a fleet. They go before the releases, or after them. */
  syncs?: { drain(): Promise<boolean> };
  isReversed?: boolean;
  jobs: number;
  progress?: Progress;
}

/** Flux may work on a release once. The work is there if it has been worked out. */
interface Turn {
  release?: KubeObject;
  work?: Work | Outcome;
  isRunning?: boolean;
}

/**
 * Decides when Flux gets to each release. Its reconciler puts off whatever needs a chart, until a script waits or until
 * it is handed the releases one at a time. So one order can be tried, and then another. Releases go by their uid here.
 */
export class Backlog implements Sources {
  readonly outcomes = new Map<string, Worked>();
  /** What could not be tried before the upgrade reached it. */
  readonly earlyDoubts = new Map<string, Outcome>();
  readonly #woken = new Set<string>();
  /** Those that the upgrade has yet to reach. Absent until it begins. */
  #coming?: Set<string>;
  /** Those to try again once the cluster has moved on from this `#progress`. */
  readonly #retried = new Map<string, string>();
  readonly #turns = new Map<string, Turn>();
  readonly #limits = new Limits();
  readonly #cluster: UpgradeCluster;
  readonly #offering: Offering;
  #successes = 0;
  #drains = 0;
  #isCatchUpDue = false;

  constructor(cluster: UpgradeCluster, offering: Offering) {
    this.#cluster = cluster;
    this.#offering = offering;
    cluster.flux.source = this;
    cluster.clock.onScriptWait = () => this.#catchUpSoon();
  }

  /** Flux notices new charts. */
  wakeAll(): void {
    for (const release of liveReleases(this.#cluster.context.api)) this.#woken.add(uidOf(release));
  }

  /** Hands Flux every release, and goes on until nothing is left that could help one. */
  async upgrade(): Promise<void> {
    const { concessions, context, settle } = this.#cluster;
    this.#coming = new Set(liveReleases(context.api).map(uidOf));
    this.#offering.progress?.grow(this.#coming.size);
    const sync = async () => Boolean((await this.#offering.syncs?.drain()) && ++this.#successes);
    if (!this.#offering.isReversed) await sync();
    for (let isDone = false; !isDone;) {
      await this.drain(true);
      if ((await sync()) || this.#wakeRetried()) continue;
      // A concession, like a success, may help the releases that have failed.
      const isConceded = concessions.makeNext();
      if (isConceded) this.#successes += 1;
      else await settle(true);
      isDone = !isConceded && !(await sync()) && !this.#wakeRetried() && this.#woken.size === 0;
    }
    // At its next interval a release that needs no work stops being ready too, if its dependency has.
    const isLate = (dependency: string) => !isReadyRelease(findRelease(context.api, dependency));
    for (const release of inOrder(liveReleases(context.api), context.api))
      if (isReadyRelease(release) && dependenciesOf(release).some(isLate) && this.#woken.add(uidOf(release)))
        await this.#hand(uidOf(release), true);
  }

  /** Hands Flux each release in which it has seen a change. No wait times out. */
  async drain(isUpgrade = false): Promise<void> {
    const { settle } = this.#cluster;
    const due = () => this.#inOrder([...this.#woken, ...((isUpgrade && this.#coming) || [])]);
    this.#drains++;
    await settle(false);
    for (let uids; (uids = [...new Set(due())]).length > 0;) await this.#handInTurn(uids, isUpgrade);
    this.#drains--;
  }

  /** helm renders the next few meanwhile. What comes much later may not have its chart or its values yet. */
  async #handInTurn(uids: string[], isUpgrade: boolean): Promise<void> {
    const { jobs } = this.#offering;
    // A helm spends some of its time waiting for this thread, so one more runs than there are cores.
    const [limit, waiting, ahead] = [pLimit(jobs > 1 ? jobs + 1 : 1), new Set(uids), [] as Promise<unknown>[]];
    const renderAhead = async (uid: string) => {
      const release = waiting.has(uid) ? this.#cluster.context.byUid(uid) : undefined;
      const work = release && (await this.#workFor(release, isUpgrade));
      if (work && 'offer' in work) await work.renderAhead();
    };
    try {
      for (const [index, uid] of uids.entries()) {
        for (const next of uids.slice(ahead.length + 1, index + 1 + TURNS_AHEAD * jobs))
          ahead.push(limit(renderAhead, next).catch(() => undefined));
        waiting.delete(uid);
        await this.#hand(uid, isUpgrade);
        // A helm that has ended, or that asks for discovery, would otherwise wait for every release that is rendered already.
        if (limit.activeCount > 0) await setImmediate();
      }
    } finally {
      waiting.clear();
      await Promise.all(ahead);
    }
  }

  async offerFor(release: KubeObject): ReturnType<Sources['offerFor']> {
    // What Flux has begun, it finishes: a release may wait for those that its chart holds.
    const isFinishing = this.#drains === 0 && [...this.#turns.values()].some(({ isRunning }) => isRunning);
    const turn = this.#turns.get(uidOf(release)) ?? (isFinishing ? {} : undefined);
    if (turn === undefined && this.#coming) return 'later';
    const work = (turn?.release === release && turn.work) || (await this.#workFor(release));
    const hasWork = 'offer' in work || 'message' in work;
    if (turn) this.#turns.set(uidOf(release), { release, work, isRunning: 'offer' in work });
    else if (hasWork) this.#woken.add(uidOf(release));
    if (!turn && hasWork) return 'later';
    if ('offer' in work) return work.offer;
    return 'message' in work ? refusalOf(work) : this.#offering.lastingFailure?.(release);
  }

  resumes(release: KubeObject): boolean {
    return 'offer' in (this.#turns.get(uidOf(release))?.work ?? {});
  }

  overlooks(release: KubeObject, dependency: string): boolean {
    return this.#offering.overlooks(release, dependency);
  }

  ended(release: KubeObject, result: Result): void {
    const uid = uidOf(release);
    const turn = this.#turns.get(uid);
    this.#turns.delete(uid);
    if (turn?.work) this.#record(release, turn.work, result);
    else if (this.#coming) {
      // A parent's new chart brings those of its children, but a hook's script still meets the old ones.
      if (this.#cluster.context.causeOf(release)?.kind !== 'call') this.#reach(uid);
      this.#woken.add(uid);
    }
    if (result.retry === 'counted') this.#woken.add(uid);
    if (result.retry === 'counted' && this.#drains === 0) this.#giveTurn(uid);
    if (this.#cluster.clock.isScriptWaiting) this.#catchUpSoon();
  }

  #record(release: KubeObject, work: Work | Outcome, result: Result): void {
    const [uid, { dependency, isDeployed, retry }] = [uidOf(release), result];
    if (isDeployed) this.#successes += 1;
    if (isDeployed) this.#limits.count(release, this.#coming ? 0 : this.#lastCall());
    if ('offer' in work) for (const object of work.reads) this.#cluster.touches.add(placeOf(release), object, false);
    const outcome: Worked =
      'status' in work
        ? work
        : dependency
          ? blockedBy(dependency, release, this.#cluster, (each) => this.outcomes.get(uidOf(each)))
          : { ...work.outcomeOf(result), isDeployed };
    if (outcome.isRetried ?? (retry === 'endless' || dependency)) this.#retried.set(uid, this.#progress());
    else this.#retried.delete(uid);
    // What was deployed needs no more work, and a doubt about that deployment stays.
    const isAtRest = outcome.status === 'unchanged' || ('current' in outcome && !isDeployed);
    const earlier = this.outcomes.get(uid);
    // Only the try that failed knows what was refused, and whether that depends on an unknown value.
    const isKnown =
      result.isRepeated && earlier && 'message' in earlier && !('isKnockOn' in earlier && earlier.isKnockOn);
    if (!isKnown && !(isAtRest && earlier?.isDeployed)) this.outcomes.set(uid, outcome);
    if (outcome.status === 'untried' && this.#isEarly(uid)) this.earlyDoubts.set(uid, outcome);
  }

  /** Gives Flux one release, and lets the cluster come to rest. */
  async #hand(uid: string, isUpgrade: boolean): Promise<void> {
    const { context, effects, settle } = this.#cluster;
    const wasWoken = this.#woken.delete(uid);
    if (isUpgrade) this.#reach(uid);
    const release = context.byUid(uid);
    if (release === undefined || release.metadata.deletionTimestamp) return;
    const work = await this.#workFor(release);
    const isStale = wasWoken || !isObserved(release) || readinessIn(release, 'Ready')?.reason === 'DependencyNotReady';
    if ('status' in work && !isStale && !hasFailed(work)) return this.#record(release, work, {});

    const first = effects.length;
    this.#giveTurn(uid, { release, work });
    await settle(false);
    for (const { before, after, origin } of effects.slice(first))
      if (origin === 'flux') this.#cluster.touches.add(placeOf(release), identity(after ?? before), true);
  }

  #giveTurn(uid: string, turn: Turn = {}): void {
    const release = this.#cluster.context.byUid(uid);
    this.#woken.delete(uid);
    if (!this.#turns.get(uid)?.isRunning) this.#turns.set(uid, turn);
    if (release) this.#cluster.flux.wake(release);
  }

  #reach(uid: string): void {
    if (this.#coming?.delete(uid)) this.#offering.progress?.tick();
  }

  #isEarly(uid: string): boolean {
    return this.#coming?.has(uid) ?? true;
  }

  #catchUpSoon(): void {
    const { clock } = this.#cluster;
    if (this.#isCatchUpDue || this.#woken.size + this.#retried.size === 0) return;
    this.#isCatchUpDue = true;
    clock.after(CATCH_UP_MS, () => {
      this.#isCatchUpDue = false;
      if (clock.isScriptWaiting && this.#wakeRetried())
        for (const uid of this.#inOrder([...this.#woken])) this.#giveTurn(uid);
      return Promise.resolve();
    });
  }

  /** Flux tries again after a failure, which can only help if something has changed the cluster since. */
  #wakeRetried(): boolean {
    const now = this.#progress();
    for (const [uid, then] of this.#retried) if (then !== now && this.#retried.delete(uid)) this.#woken.add(uid);
    return this.#woken.size > 0;
  }

  /** A hook's calls come again with each try, so calls count only before the upgrade. */
  #progress(): string {
    return `${this.#successes} ${this.#coming ? '' : this.#lastCall()}`;
  }

  #lastCall(): number {
    return this.#cluster.effects.findLastIndex(({ origin, cause }) => origin === 'call' && !cause?.because);
  }

  async #workFor(release: KubeObject, isReached = false): Promise<Work | Outcome> {
    const work = await this.#offering.workFor(release, !isReached && this.#isEarly(uidOf(release)));
    const endless = 'offer' in work && this.#limits.whyEndless(release, work.offer.chart.name, this.#cluster.context);
    return endless ? untried(release, endless) : work;
  }

  #inOrder(uids: string[]): string[] {
    const { context, plan } = this.#cluster;
    const releases = [...new Set(uids)].flatMap((uid) => context.byUid(uid) ?? []);
    const gone = uids.filter((uid) => !context.byUid(uid));
    return [...gone, ...inOrder(releases, context.api, this.#offering.isReversed, plan.publisher).map(uidOf)];
  }
}

export function uidOf({ metadata }: KubeObject): string {
  return metadata.uid ?? '';
}

/** What Flux says of a release that it can do nothing with. */
function refusalOf({ status, message }: Outcome & { message: string }): Readiness | undefined {
  const reason = status === 'failed' ? 'ArtifactFailed' : 'ValuesError';
  return status === 'untried' ? undefined : { status: 'False', reason, message };
}
