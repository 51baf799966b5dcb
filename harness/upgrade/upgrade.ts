import { Cluster } from '../../fakes/cluster/cluster.ts';
import type { Cause, ControllerContext } from '../../fakes/controllers/controller.ts';
import { dependenciesOf, placeOf } from '../../fakes/controllers/flux/helm-release.ts';
import { InputError } from '../../fakes/values/errors.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import type { Attempt } from '../attempt/attempt.ts';
import type { ControlSpec, RunningControllers } from '../attempt/backend.ts';
import { VirtualClock } from '../attempt/clock.ts';
import { settle, steer } from '../attempt/control.ts';
import type { Problem } from '../attempt/problem.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import { seedAtRest, startControllers } from '../backends/fake/controllers.ts';
import { identity } from '../objects/reference.ts';
import { KnownTypes } from '../state/known-types.ts';
import type { State } from '../state/read.ts';
import type { Progress } from '../system/progress.ts';
import { FluxRun, type FluxRunSpec } from './flux-run.ts';
import { ImpliedKinds } from './implied-kinds.ts';
import { implyingNamespaces } from './implied-namespaces.ts';
import { Needs } from './needs.ts';
import type { UpgradePlan } from './plan.ts';
import type { Race } from './release-order.ts';
import type { ReleaseResult } from './release-result.ts';
import type { Workplace } from './release-work.ts';
import { Renders } from './renders.ts';

export interface UpgradeOptions {
  plan: UpgradePlan;
  control: ControlSpec;
  jobs: number;
  progress?: Progress;
  /** Those of other upgrades with the same plan. */
  renders?: Renders;
}

/** The cluster as the migrations left it. */
export interface Migrated extends Pick<AttemptSpec, 'stalled' | 'failing'> {
  whole: KubeObject[];
  /** Without the controllers' bookkeeping. */
  shown: KubeObject[];
  /** By `identity`: why the migrations changed a HelmRelease, to end its chains of causes with. */
  causes: Map<string, Cause | undefined>;
  now: number;
}

/** What Flux did, taking the releases in one order. */
export interface UpgradeRun extends Pick<
  Attempt,
  'before' | 'after' | 'whole' | 'effects' | 'remarks' | 'problems' | 'types'
> {
  results: ReleaseResult[];
  /** The pairs whose order this run turns round. Empty for the first run. */
  turned: Race[];
  endedAt: number;
}

/** The upgrade of one cluster's releases. It always runs on a fake cluster of its own. */
export class Upgrade {
  readonly renders: Renders;
  readonly implied: ImpliedKinds;
  readonly needs: Needs;
  readonly #options: UpgradeOptions;
  readonly #knownTypes: KnownTypes;

  constructor(state: State, options: UpgradeOptions) {
    if (!options.control.groups.includes('flux'))
      throw new InputError('upgrading charts needs `flux` among the controllers');
    this.#options = options;
    this.renders = options.renders ?? new Renders();
    this.#knownTypes = new KnownTypes(state, new Cluster(state.objects, Date.now).types);
    this.implied = new ImpliedKinds(state.objects, this.#knownTypes);
    this.needs = new Needs(options.plan);
  }

  get controllers(): ControlSpec['groups'] {
    return this.#options.control.groups;
  }

  /** The seed, with the old chart installed for each release whose Secret it lacks. */
  async installOldCharts(seed: KubeObject[], now: number): Promise<KubeObject[]> {
    const { cluster, place, run } = await this.#open(seedAtRest(seed, this.#options.control, now), now);
    const { context } = place;
    const because: typeof context.because = (cause) => implyingNamespaces(context.because(cause), context.api);
    const lenient = { ...place, context: { ...context, because } };
    const results = await run({
      workFor: (release, isTried) => this.needs.beforehand(release, lenient, isTried),
      mayLack: () => true,
    }).run();
    this.needs.remember(results);
    return cluster.objects();
  }

  /** Upgrades the releases. If two of them touch one object and nothing orders them, the other order is run too. */
  async run(migrated: Migrated): Promise<[UpgradeRun, ...UpgradeRun[]]> {
    const { races, ...first } = await this.#runInOrder(migrated, false);
    if (races.length === 0) return [first];
    return [first, { ...(await this.#runInOrder(migrated, true)), turned: races }];
  }

  async #runInOrder(migrated: Migrated, isReversed: boolean): Promise<UpgradeRun & { races: Race[] }> {
    const { whole, shown, causes, now } = migrated;
    const { cluster, clock, controllers, place, problems, run } = await this.#open(whole, now, shown);
    steer({ controllers, types: cluster.types }, migrated, []);
    const flux = run({
      isReversed,
      workFor: (release, isTried) =>
        this.needs.afterwards(release, place, isTried, place.context.causeOf(release) ?? causes.get(identity(release))),
      mayLack: (release, dependency) => {
        const former = this.needs.former(placeOf(release));
        const wasLacking = former !== undefined && dependenciesOf(former).includes(dependency);
        return !this.needs.former(dependency) && (wasLacking || this.needs.lacksCharts);
      },
    });
    const results = await flux.run();
    const after = cluster.objects();
    return {
      ...{ before: shown, after: controllers.withoutBookkeeping(after), whole: { before: whole, after } },
      ...{ effects: controllers.effects, remarks: controllers.remarks ?? [], problems, types: cluster.types },
      ...{
        results,
        turned: [],
        endedAt: clock.now(),
        races: flux.touches.races(results.map(({ release }) => release)),
      },
    };
  }

  async #open(seed: KubeObject[], now: number, shown?: KubeObject[]) {
    const { plan, control, jobs, progress } = this.#options;
    const clock = new VirtualClock(now);
    const cluster = new Cluster(seed, clock.now);
    let context!: ControllerContext;
    const flux = (given: ControllerContext) => ((context = given), () => {});
    const controllers: RunningControllers = await startControllers(cluster, clock, control, { flux, shown });
    const problems: Problem[] = [];
    const place: Workplace = {
      ...{ plan, context, renders: this.renders, knownTypes: this.#knownTypes, implied: this.implied },
      settle: async () => void problems.push(...(await settle({ controllers, types: cluster.types }))),
    };
    const run = (spec: Pick<FluxRunSpec, 'workFor' | 'mayLack' | 'isReversed'>) =>
      new FluxRun({ ...spec, context, effects: controllers.effects, settle: place.settle, jobs, progress });
    return { cluster, clock, controllers, place, problems, run };
  }
}
