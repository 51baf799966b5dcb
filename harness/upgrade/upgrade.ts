import type { Api } from '../../fakes/cluster/api.ts';
import { Cluster } from '../../fakes/cluster/cluster.ts';
import { recordedView } from '../../fakes/controllers/cluster-view.ts';
import { CONTROLLER_GROUPS } from '../../fakes/controllers/controller.ts';
import {
  dependenciesOf,
  findRelease,
  isSuspended,
  placeOf,
  readyStatus,
} from '../../fakes/controllers/flux/helm-release.ts';
import { Writer } from '../../fakes/controllers/writer.ts';
import { InputError } from '../../fakes/values/errors.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { clip, firstLines } from '../../fakes/values/text.ts';
import { isAssumed } from '../../fakes/values/unknown.ts';
import type { Attempt } from '../attempt/attempt.ts';
import type { ControlSpec, LiveCluster, RunningControllers } from '../attempt/backend.ts';
import { settle } from '../attempt/control.ts';
import { hookSteering } from '../attempt/hooks/steering.ts';
import type { Problem } from '../attempt/problem.ts';
import type { HookSpec } from '../attempt/spec.ts';
import { currentSecond, type Trial, type TrialSpec, withTrial } from '../attempt/trial.ts';
import { fakeBackend } from '../backends/fake/backend.ts';
import { ReleaseCharts } from '../charts/release-charts.ts';
import { Renders } from '../charts/renders.ts';
import { baseCluster, preferringOwn } from '../fleet/base-cluster.ts';
import { KnownTypes } from '../state/known-types.ts';
import { mergeState, type State } from '../state/read.ts';
import { maskOf } from '../state/secrets/secret-mask.ts';
import { cached } from '../system/cached.ts';
import { DEFAULT_JOBS } from '../system/jobs.ts';
import type { Progress } from '../system/progress.ts';
import { warn } from '../system/warn.ts';
import { entriesOf } from '../timeline/timeline.ts';
import { Backlog, type Offering } from './flux/backlog.ts';
import { Baseline } from './flux/baseline.ts';
import { Concessions } from './flux/concessions.ts';
import { newChartWork, oldChartWork } from './flux/next-work.ts';
import { inputOf } from './flux/release-input.ts';
import { Touches } from './flux/release-order.ts';
import type { UpgradeCluster } from './flux/release-work.ts';
import { ImpliedKinds } from './implied-kinds.ts';
import type { FormerSync } from './kustomizations/former.ts';
import { Syncs, type SyncSetup } from './kustomizations/syncs.ts';
import { OldInstall } from './old-install.ts';
import { assumeOutsideValues } from './outside-values.ts';
import { PastCluster } from './past-cluster.ts';
import type { FleetPlan } from './plan.ts';
import { Renderer } from './rendering.ts';

const SOURCE_KINDS = ['GitRepository', 'HelmRepository', 'OCIRepository', 'HelmChart', 'Bucket'];

export interface UpgradeOptions {
  plan: FleetPlan;
  control: ControlSpec;
  jobs: number;
  progress?: Progress;
  /** Those of other upgrades with the same plan. */
  renders?: Renders;
}

/** Flux with the charts of one cluster's releases: the old ones until the migrations are done, and then the new ones. */
export class Upgrade {
  readonly renders: Renders;
  readonly implied: ImpliedKinds;
  readonly charts: ReleaseCharts;
  readonly baseline = new Baseline();
  /** Where the story starts, once the old charts are installed. */
  start?: TrialSpec;
  readonly #options: UpgradeOptions;
  readonly #awake = new WeakMap<LiveCluster, Backlog>();
  readonly #knownTypes: KnownTypes;
  readonly #formerSyncs = new Map<string, FormerSync>();
  #startView = recordedView([], () => false);

  constructor(state: State, options: UpgradeOptions) {
    if (!options.control.groups.includes('flux'))
      throw new InputError('upgrading charts needs `flux` among the controllers');
    this.#options = options;
    this.renders = options.renders ?? new Renders();
    this.#knownTypes = new KnownTypes(state, new Cluster(state.objects, Date.now).types);
    this.implied = new ImpliedKinds(state.objects, this.#knownTypes);
    this.charts = new ReleaseCharts(options.plan);
  }

  /** The new charts are on offer before the first migration runs. */
  get isPublishedFirst(): boolean {
    return this.#options.plan.isPublishedFirst;
  }

  /** Gives the start of a trial, with the old fleet installed, and the old chart of each release whose Secret its state lacks. */
  async installOldCharts(given: TrialSpec, spec: HookSpec): Promise<TrialSpec> {
    const { startAt = currentSecond() } = given;
    const { manifests: fleet } = this.#options.plan;
    const control = { ...(given.control ?? this.#options.control), hasCharts: true };
    const objects = fleet ? mergeState([...baseCluster(), ...given.state]) : given.state;
    const state = await withTrial(fakeBackend, { state: preferringOwn(objects), control, startAt }, async (trial) => {
      const seed = await trial.cluster.objects();
      const install = new OldInstall(
        fleet ? seed.filter((each) => !isAssumed(each) && each.kind !== 'Namespace') : seed,
      );
      // What a hook would write to a live object does not make it the release's, so hooks have a record of their own.
      const hooks = hookSteering({ ...trial, cluster: new OldInstall(seed).forHooks(trial.cluster) }, spec);
      trial.cluster.controllers?.steer({ ...hooks, isFailing: () => false, isOnlyForHooks: true });
      const cluster = this.#cluster(trial, [], new Concessions());
      const through = (api: Api) => install.through(api, cluster.context.api);
      const workFor = (release: KubeObject) => this.baseline.workFor(release, cluster, through);
      const syncs = this.#syncs(cluster, { side: 'old', install: through });
      const backlog = new Backlog(cluster, { ...this.#options, workFor, syncs, overlooks: () => true });
      if (fleet) bootstrap(fleet.old.root, cluster);
      await backlog.upgrade();
      if (fleet && assumeOutsideValues(cluster.context)) await backlog.upgrade();
      this.baseline.finish(backlog.outcomes.values(), cluster.context);
      return preferringOwn(install.adopted(await trial.cluster.objects(), this.#options.plan.major));
    });
    const { publisher } = this.#options.plan;
    if (publisher && !this.baseline.releases.has(publisher))
      throw new InputError(`charts.publishedBy: there is no HelmRelease ${publisher}`);
    this.#startView = recordedView(state, (type) => this.#knownTypes.knows({ type }));
    return (this.start = { ...given, control, startAt, state });
  }

  /** Offers charts to a trial's Flux while migrations run. Undefined on the real backend, which has no Flux. */
  awaken(trial: Trial): Backlog | undefined {
    if (!trial.cluster.controllers?.flux) return undefined;
    return cached(this.#awake, trial.cluster, () => {
      const cluster = this.#cluster(trial, [], new Concessions(['guess-kind', 'skip-dependency']));
      this.#syncs(cluster, { side: 'old' });
      const backlog = this.#backlog(cluster);
      if (this.isPublishedFirst) backlog.wakeAll();
      return backlog;
    });
  }

  /** The Flux of a fork, for the upgrade that follows some attempts. */
  async onFork(fork: Trial, earlier: Attempt[], { isReversed, resyncs }: { isReversed: boolean; resyncs?: boolean }) {
    const cluster = this.#cluster(fork, earlier, new Concessions());
    if (resyncs) await this.#syncs(cluster, { side: 'old' })?.drain();
    const syncs = this.#syncs(cluster, { side: 'new', isReversed });
    return { backlog: this.#backlog(cluster, { isReversed, syncs }), cluster, syncs };
  }

  /** A line for each part of the old charts and manifests that could not be installed. */
  installFailures(): string[] {
    const refused = [...this.#formerSyncs.values()].flatMap(({ refused }) => [...refused.values()]);
    const lines = refused.map((text) => `the old fleet is installed without ${clip(text)}`);
    return [...firstLines(lines, 5), ...this.baseline.installFailures()];
  }

  #syncs(cluster: UpgradeCluster, setup: Omit<SyncSetup, 'fleet' | 'formers'>): Syncs | undefined {
    const { manifests: fleet } = this.#options.plan;
    return fleet && new Syncs(cluster, { ...setup, fleet, formers: this.#formerSyncs });
  }

  #backlog(cluster: UpgradeCluster, order: Pick<Offering, 'isReversed' | 'syncs'> = {}): Backlog {
    const { baseline } = this;
    return new Backlog(cluster, {
      ...{ ...this.#options, ...order },
      workFor: (release, isEarly) => {
        const migrated = { release, former: baseline.releases.get(placeOf(release)) };
        return isEarly && !this.isPublishedFirst
          ? oldChartWork(migrated, cluster, baseline)
          : newChartWork(migrated, cluster);
      },
      lastingFailure: (release) => {
        const { failure, input } = baseline.releases.get(placeOf(release)) ?? {};
        return failure?.reason !== 'DependencyNotReady' && input === inputOf(release, cluster) ? failure : undefined;
      },
      overlooks: (release, dependency) => {
        const found = findRelease(cluster.context.api, dependency);
        // One that is suspended is tried as if resumed.
        if (found) return isSuspended(found) && readyStatus(found) === '' && cluster.concessions.allows('resume');
        return this.#mayLack(release, dependency) && cluster.concessions.allows('skip-dependency');
      },
    });
  }

  /** A dependency that the state never had may be in the real cluster, or in a chart that is not here. */
  #mayLack(release: KubeObject, dependency: string): boolean {
    const { releases } = this.baseline;
    const former = releases.get(placeOf(release));
    const wasLacking = former !== undefined && dependenciesOf(former.release).includes(dependency);
    return !releases.has(dependency) && (wasLacking || this.charts.isAnyMissing);
  }

  #cluster({ cluster, clock }: Trial, earlier: Attempt[], concessions: Concessions): UpgradeCluster {
    const { flux, kustomize, effects } = cluster.controllers as Required<RunningControllers>;
    const problems: Problem[] = [];
    // Only charts that are published first can be deployed while the migrations run.
    const past = new PastCluster([...(this.isPublishedFirst ? earlier.map(entriesOf) : []), effects]);
    return {
      ...{ plan: this.#options.plan, flux, context: flux.context, clock, effects, problems, concessions },
      ...{ charts: this.charts, renders: this.renders, knownTypes: this.#knownTypes, start: this.#startView },
      ...{ kustomize, touches: new Touches(), renderedAsInstalls: new Set() },
      renderer: new Renderer(flux.context, past, { ...this.#options, renders: this.renders }),
      imply: this.implied.implier(flux.context.api, [...earlier.map(entriesOf), effects], concessions),
      settle: async (timesOut) => void problems.push(...(await settle(cluster, timesOut))),
    };
  }
}

/** What `flux bootstrap` does by hand. */
function bootstrap(root: KubeObject, { context, imply }: UpgradeCluster): void {
  imply(root.apiVersion, root.kind);
  for (const kind of SOURCE_KINDS) imply('source.toolkit.fluxcd.io/v1', kind);
  const writer = new Writer(context);
  writer.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: root.metadata.namespace! } });
  writer.create(root);
}

/** The state in which a script meets a fleet: its old revision, installed. */
export async function fleetState(state: State, plan: FleetPlan, control: ControlSpec, spec: HookSpec): Promise<State> {
  const all = { ...control, groups: [...CONTROLLER_GROUPS] };
  const upgrade = new Upgrade(state, { plan, control: all, jobs: DEFAULT_JOBS });
  const { state: objects } = await upgrade.installOldCharts({ state: state.objects, control: all }, spec);
  const mask = maskOf(objects, {});
  for (const text of upgrade.installFailures()) warn(mask.text(text));
  return { ...state, objects };
}
