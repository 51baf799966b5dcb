import { isDeepStrictEqual } from 'node:util';
import { type Api } from '../../../fakes/cluster/api.ts';
import { crdOf } from '../../../fakes/cluster/types/crd.ts';
import { releaseBehind } from '../../../fakes/controllers/cause.ts';
import { isDeletion, nameOf } from '../../../fakes/controllers/controller.ts';
import { dependenciesOf, isRemote, placeOf, readyStatus } from '../../../fakes/controllers/flux/helm-release.ts';
import {
  applierOf,
  awaitedBy,
  findKustomization,
  isKustomization,
  KUSTOMIZATIONS,
  prunesWhenDeleted,
} from '../../../fakes/controllers/flux/kustomize/kustomization.ts';
import type { Manifests, SyncResult } from '../../../fakes/controllers/flux/kustomize/manifests.ts';
import { NotModelled } from '../../../fakes/values/errors.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { isTerminating } from '../../../fakes/values/object-metadata.ts';
import { finderOf } from '../../charts/choose.ts';
import type { Side } from '../../charts/load.ts';
import type { FindObject } from '../../charts/repository.ts';
import { newErrors } from '../../fleet/kustomization.ts';
import type { Fleet } from '../../fleet/open.ts';
import type { Build } from '../../fleet/revision.ts';
import { identity } from '../../objects/reference.ts';
import { STAND_IN } from '../../state/secrets/stand-ins.ts';
import { cached } from '../../system/cached.ts';
import { uidOf } from '../flux/backlog.ts';
import { waitsFor } from '../flux/release-order.ts';
import type { UpgradeCluster } from '../flux/release-work.ts';
import { CannotTry, type Outcome, untried } from '../outcome.ts';
import { dependsOnUnknown, type FormerSync, hadObject, whyUnknown, withoutVariables } from './former.ts';
import { healthOutcome } from './health.ts';

const MOST_ROUNDS = 200;

/** How one part of the story offers the fleet's manifests. */
export interface SyncSetup {
  fleet: Fleet;
  side: Side;
  /** By `NAMESPACE/NAME`. The install of the old fleet fills it. */
  formers: Map<string, FormerSync>;
  /** Only for that install. The real cluster has it behind it, so nothing is waited for, and what can be applied is. */
  install?: (api: Api) => Api;
  isReversed?: boolean;
}

/** What the last reconciliation of a Kustomization has shown. */
interface Sync extends SyncResult {
  build?: Build;
  doubt?: CannotTry;
}

/** Offers one revision of the fleet to kustomize-controller, and has it try again for as long as that can help. */
export class Syncs implements Manifests {
  readonly revision: string;
  readonly deletesLate: boolean;
  readonly #cluster: UpgradeCluster;
  readonly #setup: SyncSetup;
  /** By uid. One that is not here has yet to see this revision, or a change to what it reads. */
  readonly #syncs = new Map<string, Sync>();
  readonly #offered = new Map<string, Sync>();
  /** By the `nameOf` an object: the uids of the Kustomizations that depend on it. */
  readonly #readers = new Map<string, Set<string>>();
  /** The objects that something else has deleted, and that their Kustomization has been asked to make again. */
  readonly #restored = new Set<string>();
  /** The objects whose kinds were not served when a Kustomization needed them. */
  readonly #guessed: { object: KubeObject; kustomization: KubeObject }[] = [];
  /** The changes so far. Two Kustomizations that hold one object take it from each other without end, which counts once. */
  readonly #changes = new Set<string>();
  #seenEffects = 0;

  constructor(cluster: UpgradeCluster, setup: SyncSetup) {
    this.#cluster = cluster;
    this.#setup = setup;
    this.revision = setup.side;
    this.deletesLate = setup.isReversed ?? false;
    cluster.kustomize.manifests = this;
  }

  /** Lets each Kustomization that is not done try, until none gets further. Returns whether any did. */
  async drain(): Promise<boolean> {
    const { kustomize, settle } = this.#cluster;
    const progress = () => `${this.#changes.size} ${[...this.#syncs.values()].filter(isReady).length}`;
    this.#noteEffects();
    for (let [round, last] = [0, progress()]; round < MOST_ROUNDS; round++, last = progress()) {
      const due = this.#inOrder().filter((each) => !this.#isDone(each));
      for (const kustomization of due) kustomize.wake(kustomization);
      if (due.length > 0) await settle(false);
      this.#noteEffects();
      if (progress() === last) return round > 0;
    }
    throw new NotModelled(`Kustomizations that still change each other after ${MOST_ROUNDS} rounds`);
  }

  async offerFor(kustomization: KubeObject): ReturnType<Manifests['offerFor']> {
    const [{ fleet, side, formers, install }, { context, start }] = [this.#setup, this.#cluster];
    const reads = (name: string) => cached(this.#readers, name, () => new Set()).add(uidOf(kustomization));
    const find: FindObject = (kind, namespace, name) => {
      reads(`${kind}/${namespace}/${name}`);
      return finderOf(context.api)(kind, namespace, name);
    };
    const build =
      withoutVariables(kustomization, find, fleet.surveyed[side].find, start) ??
      (await fleet[side].build(kustomization, find));
    const earlier = formers.get(placeOf(kustomization));
    const former = install ? { kustomization, build, refused: new Map<string, string>() } : earlier;
    if (install) formers.set(placeOf(kustomization), former!);
    // It may meet the new files before its parent has given it its new spec.
    if (earlier) this.touched(kustomization, kustomization, false);
    const sync: Sync = { build, doubt: whyUnknown(former, kustomization, build) };
    this.#offered.set(uidOf(kustomization), sync);
    if ('foreign' in build || isRemote(kustomization)) return undefined;
    if ('errors' in build) return { status: 'False', reason: build.reason, message: build.errors.join('; ') };
    return {
      objects: build.objects,
      isPartial: sync.doubt !== undefined && build.unfetched.length > 0,
      isOldInstall: install !== undefined,
      through: install,
      defaultNamespace: build.defaultNamespace,
      imply: (object) => {
        if (this.#cluster.imply(object.apiVersion, object.kind, object)) this.#guessed.push({ object, kustomization });
      },
      isApplied: (object, live) => {
        // The server may no longer take it once its CRD has changed.
        const crd = install ? undefined : this.#crdOf(object);
        if (crd) reads(nameOf(crd));
        if (!hadObject(earlier, object)) return false;
        if (earlier!.refused.has(identity(object))) return !install;
        return (
          live !== undefined &&
          applierOf(live) === placeOf(kustomization) &&
          (!!install || ![live, crd].some((each) => each && context.causeOf(each)))
        );
      },
      passesOver: (object, { message }) => {
        if (install) former!.refused.set(identity(object), `${nameOf(object)}: ${message}`);
        else if (STAND_IN.test(message)) sync.doubt = dependsOnUnknown(`${nameOf(object)}: ${message}`);
        // What it held before is unknown, which is a doubt already, and the namespaces that it needed are not here.
        const isUnfounded = former && 'errors' in former.build && /^namespaces ".*" not found/.test(message);
        return install !== undefined || STAND_IN.test(message) || isUnfounded === true;
      },
    };
  }

  /** One that is suspended comes last, as if it were resumed: the change that resumes it will show none of this. */
  resumes(): boolean {
    return (
      this.#setup.install !== undefined || (this.#setup.side === 'new' && this.#cluster.concessions.allows('resume'))
    );
  }

  overlooks(kustomization: KubeObject, dependency: string): boolean {
    const { formers, install } = this.#setup;
    const [former, theirs] = [formers.get(placeOf(kustomization)), formers.get(dependency)];
    // Something that the repository does not show may bring a dependency that it lacked before too.
    const wasLacking = !theirs && former !== undefined && dependenciesOf(former.kustomization).includes(dependency);
    return install !== undefined || (wasLacking && !findKustomization(this.#cluster.context.api, dependency));
  }

  touched(kustomization: KubeObject, object: KubeObject, isWrite: boolean): void {
    this.#cluster.touches.add(nameOf(kustomization), identity(object), isWrite);
  }

  ended(kustomization: KubeObject, result: SyncResult): void {
    this.#syncs.set(uidOf(kustomization), { ...this.#offered.get(uidOf(kustomization)), ...result });
    this.#offered.delete(uidOf(kustomization));
  }

  /** What became of each Kustomization that changes, is in doubt or fails. */
  async outcomes(): Promise<Outcome[]> {
    const { formers } = this.#setup;
    const deleted = this.#cluster.effects.flatMap((each) =>
      isDeletion(each) && isKustomization(each.before!) ? each.before! : [],
    );
    const doubts = deleted.filter(prunesWhenDeleted).flatMap((each) => {
      const doubt = whyUnknown(formers.get(placeOf(each)), each);
      return doubt ? untried(each, doubt) : [];
    });
    const live = await Promise.all(this.#inOrder().map((each) => this.#outcomeOf(each)));
    return [...live.flatMap((each) => each ?? []), ...doubts];
  }

  async #outcomeOf(release: KubeObject): Promise<Outcome | undefined> {
    const former = this.#setup.formers.get(placeOf(release));
    const sync = this.#syncs.get(uidOf(release));
    if (sync?.ready === undefined)
      return untried(release, new CannotTry('Flux never gets to it', 'take it out of `stalled`'));
    if (sync.dependency) await this.offerFor(release);
    const { dependency, refusals, unmodelled, build, doubt } = { ...sync, ...this.#offered.get(uidOf(release)) };
    const isAsItWas = isDeepStrictEqual(build, former?.build);
    const { message } = sync.ready;
    if (dependency) {
      const found = findKustomization(this.#cluster.context.api, dependency);
      const isCircle = waitsFor(dependency, placeOf(release), (place) =>
        findKustomization(this.#cluster.context.api, place),
      );
      const why = !found ? 'does not exist' : isCircle ? 'waits for it in turn' : 'does not become ready';
      const isKnockOn = found !== undefined && !isCircle;
      if (isKnockOn && isAsItWas) return doubt && untried(release, doubt);
      return { release, status: 'failed', message: `it depends on ${dependency}, which ${why}`, isKnockOn };
    }
    if (build && 'errors' in build) {
      const known = former && 'errors' in former.build ? former.build.errors : [];
      if (newErrors(build.errors, known).length > 0) return { release, status: 'unrendered', message };
      return doubt ? untried(release, doubt) : { release, status: 'still-broken', message };
    }
    if (refusals) return { release, status: 'failed', message, refusals };
    const early = this.#guessed.find(
      (each) => uidOf(each.kustomization) === uidOf(release) && this.#bringsCrd(release, each.object),
    );
    if (early) {
      const why = 'comes with a release that it applies only once all its objects are accepted';
      return { release, status: 'failed', message: `the CRD of ${nameOf(early.object)} ${why}` };
    }
    const unknown = unmodelled ?? doubt;
    if (unknown) return untried(release, unknown);
    return healthOutcome(release, this.#cluster) ?? (isAsItWas ? undefined : { release, status: 'applied' });
  }

  #crdOf(object: KubeObject): KubeObject | undefined {
    const { context } = this.#cluster;
    return crdOf(context.api, context.addressOf(object)?.type);
  }

  /** Whether the CRD of an object has come from a HelmRelease that a Kustomization has just applied. */
  #bringsCrd(kustomization: KubeObject, object: KubeObject): boolean {
    const { context } = this.#cluster;
    const crd = this.#crdOf(object);
    const release = crd && releaseBehind(context.causeOf(crd));
    return (
      release !== undefined &&
      applierOf(release) === placeOf(kustomization) &&
      context.causeOf(release)?.kind === 'sync'
    );
  }

  /** The install of the old fleet passes over an object whose CRD or namespace may yet come. */
  #isDone(kustomization: KubeObject): boolean {
    const sync = this.#syncs.get(uidOf(kustomization));
    // A child may fail only after its parent has found it ready on the revision before.
    const hasFailed = (child: KubeObject) =>
      isKustomization(child) &&
      readyStatus(findKustomization(this.#cluster.context.api, placeOf(child)) ?? child) === 'False';
    if (!this.#setup.install) return sync !== undefined && isReady(sync) && !awaitedBy(kustomization).some(hasFailed);
    return sync !== undefined && !this.#setup.formers.get(placeOf(kustomization))?.refused.size;
  }

  /** At its next interval, a Kustomization sees new variables and makes again what has been deleted. */
  #noteEffects(): void {
    const { effects, context } = this.#cluster;
    for (const { before, after, cause } of effects.slice(this.#seenEffects)) {
      const object = after ?? before;
      const isTaken = before && after && applierOf(before) !== applierOf(after);
      this.#changes.add(isTaken ? `${identity(object)} ${applierOf(object)}` : String(this.#changes.size));
      if (cause?.kind === 'sync') this.touched(cause.object, object, true);
      // It may meet the new files before its parent has deleted it.
      if (cause?.kind === 'sync' && isKustomization(object) && isTerminating(object))
        this.touched(object, object, false);
      for (const uid of this.#readers.get(nameOf(object)) ?? []) this.#syncs.delete(uid);
      const applier =
        !after && !this.#restored.has(identity(object)) && findKustomization(context.api, applierOf(object) ?? '/');
      if (applier && this.#restored.add(identity(object))) this.#syncs.delete(uidOf(applier));
    }
    this.#seenEffects = effects.length;
  }

  /** Each comes before those that it applies, or after them. */
  #inOrder(): KubeObject[] {
    const { api } = this.#cluster.context;
    const type = api.types.resolve(KUSTOMIZATIONS);
    const all = new Map(
      (type ? api.list(type) : []).filter((each) => !isTerminating(each)).map((each) => [placeOf(each), each]),
    );
    const left = new Map(all);
    const visit = (place = ''): KubeObject[] =>
      left.delete(place) ? [...visit(applierOf(all.get(place)!)), all.get(place)!] : [];
    const parentsFirst = [...all.keys()].flatMap((place) => visit(place));
    return this.#setup.isReversed ? parentsFirst.reverse() : parentsFirst;
  }
}

function isReady({ ready }: Sync): boolean {
  return ready?.status === 'True';
}
