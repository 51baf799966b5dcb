import type { ControllerContext, Effect } from '../../../fakes/controllers/controller.ts';
import { findRelease, RELEASES, dependenciesOf, placeOf } from '../../../fakes/controllers/flux/helm-release.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { identity } from '../../objects/reference.ts';
import { inParallel } from '../../system/jobs.ts';
import type { Progress } from '../../system/progress.ts';
import { parentsFirst, Touches } from './release-order.ts';
import { hasFailed, type ReleaseResult } from './release-result.ts';

/** A release that is deployed this often is in a loop with another. */
const MOST_DEPLOYMENTS = 20;

/** What Flux would do next with a release. */
export interface Work {
  /** Equal for the same chart, values and settings. */
  input: string;
  /** The `identity` of each object that it reads. It is complete once it has run. */
  reads: Set<string>;
  renderAhead(): Promise<unknown>;
  run(): Promise<ReleaseResult & { isRetried?: boolean }>;
}

export interface FluxRunSpec {
  context: ControllerContext;
  effects: Effect[];
  settle(): Promise<void>;
  /** The work that a release needs, or else its result. `isTried` says that this run has already worked on it. */
  workFor(release: KubeObject, isTried: boolean): Promise<Work | ReleaseResult>;
  /** Whether a release may go on without a dependency that does not exist here. */
  mayLack(release: KubeObject, dependency: string): boolean;
  isReversed?: boolean;
  jobs: number;
  progress?: Progress;
}

/** The last result of a release in this run. */
type Tried = ReleaseResult & {
  /** That of its last work. */
  input?: string;
  isTried: boolean;
  /** Flux would try again after this failure. */
  isRetried?: boolean;
  /** How many installs and upgrades of any release had succeeded by then. */
  successes: number;
  /** How many of its own have succeeded. */
  deployments: number;
};

/** Brings every HelmRelease of a cluster to its chart, in `dependsOn` order, until none is left to do. */
export class FluxRun {
  readonly touches = new Touches();
  readonly #spec: FluxRunSpec;
  /** By uid. */
  readonly #tried = new Map<string | undefined, Tried>();
  #successes = 0;

  constructor(spec: FluxRunSpec) {
    this.#spec = spec;
  }

  async run(): Promise<ReleaseResult[]> {
    // A missing dependency may still come from another release's chart, so it is given up on last.
    for (const allowsMissing of [false, true]) {
      for (let successes = -1; successes < this.#successes;) {
        successes = this.#successes;
        await this.#pass(allowsMissing);
      }
    }
    return this.#releases().flatMap(({ metadata }) => this.#tried.get(metadata.uid) ?? []);
  }

  #releases(): KubeObject[] {
    const { api } = this.#spec.context;
    const type = api.types.resolve(RELEASES);
    return type ? api.list(type).filter(({ metadata }) => !metadata.deletionTimestamp) : [];
  }

  async #pass(allowsMissing: boolean): Promise<void> {
    const { isReversed, jobs, progress } = this.#spec;
    const releases = isReversed ? parentsFirst(this.#releases()).reverse() : parentsFirst(this.#releases());
    const fresh = releases.filter(({ metadata }) => !this.#tried.has(metadata.uid));
    progress?.grow(fresh.length);
    const visited = new Map<string, Tried | undefined>();
    const ahead = inParallel(fresh, jobs, async (seen) => {
      const release = visited.has(placeOf(seen)) ? undefined : this.#spec.context.byUid(seen.metadata.uid);
      const work = release && (await this.#spec.workFor(release, false).catch(() => undefined));
      if (work && 'run' in work) await work.renderAhead().catch(() => undefined);
    });
    try {
      for (const release of releases) await this.#visit(placeOf(release), visited, allowsMissing);
    } finally {
      for (const release of releases) visited.set(placeOf(release), undefined);
      await ahead;
    }
  }

  /** Does a release's work, after that of its dependencies. Undefined if it does not exist, or depends on itself. */
  async #visit(
    place: string,
    visited: Map<string, Tried | undefined>,
    allowsMissing: boolean,
  ): Promise<Tried | undefined> {
    const { context, progress } = this.#spec;
    if (visited.has(place)) return visited.get(place);
    const seen = findRelease(context.api, place);
    if (seen === undefined || seen.metadata.deletionTimestamp) return undefined;
    visited.set(place, undefined);
    let obstacle: string | undefined;
    for (const dependency of dependenciesOf(seen)) {
      const result = await this.#visit(dependency, visited, allowsMissing);
      if (result && hasFailed(result)) obstacle = `${dependency}, which fails`;
      else if (!result && visited.has(dependency)) obstacle = `${dependency}, which waits for it in turn`;
      else if (!result && !(allowsMissing && this.#spec.mayLack(seen, dependency)))
        obstacle = `${dependency}, which does not exist`;
    }
    const release = context.byUid(seen.metadata.uid);
    if (release === undefined) return undefined;
    const last = this.#tried.get(release.metadata.uid);
    const tried = await this.#reconcile(release, last, obstacle);
    if (last === undefined) progress?.tick();
    this.#tried.set(release.metadata.uid, tried);
    visited.set(place, tried);
    return tried;
  }

  async #reconcile(release: KubeObject, last: Tried | undefined, obstacle: string | undefined): Promise<Tried> {
    const { effects } = this.#spec;
    const { deployments = 0, previous, isTried = false } = last ?? {};
    const counts = { deployments, previous, isTried, successes: this.#successes };
    const work = await this.#spec.workFor(release, isTried);
    if (!('run' in work)) return { ...counts, ...work };
    // After a failure Flux tries again, which can only help if another release has changed the cluster since.
    if (last?.input === work.input && !(last.isRetried && last.successes < this.#successes))
      return { ...last, release };
    if (obstacle) return { ...counts, release, status: 'failed', message: `it depends on ${obstacle}` };
    if (deployments >= MOST_DEPLOYMENTS)
      return {
        ...counts,
        release,
        status: 'inconclusive',
        message: `its values still change after ${deployments} upgrades`,
      };

    const first = effects.length;
    const result = await work.run();
    await this.#spec.settle();
    const written = effects.slice(first).filter(({ origin }) => origin === 'flux');
    for (const { before, after } of written) this.touches.add(placeOf(release), identity(after ?? before), true);
    for (const object of work.reads) this.touches.add(placeOf(release), object, false);
    if (result.current) this.#successes += 1;
    return {
      ...result,
      status: result.current && last?.status === 'installed' ? 'installed' : result.status,
      previous: deployments > 0 ? previous : result.previous,
      input: work.input,
      isTried: true,
      successes: this.#successes,
      deployments: deployments + (result.current ? 1 : 0),
    };
  }
}
