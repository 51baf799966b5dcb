import { typeName } from '../../../fakes/cluster/api.ts';
import { type ControllerContext, type Effect, nameOf } from '../../../fakes/controllers/controller.ts';
import { skipsSchema } from '../../../fakes/controllers/flux/deploy-options.ts';
import { readingContext, type Refusal, storedRevisions } from '../../../fakes/controllers/flux/helm-context.ts';
import { placeOf, wantedTarget } from '../../../fakes/controllers/flux/helm-release.ts';
import type { KustomizeController } from '../../../fakes/controllers/flux/kustomize/manifests.ts';
import { ChildFailed, PodsBlocked } from '../../../fakes/controllers/flux/readiness.ts';
import { releaseStateOf } from '../../../fakes/controllers/flux/release-state.ts';
import type { HelmController, Offer, Result } from '../../../fakes/controllers/flux/sources.ts';
import type { Readiness } from '../../../fakes/controllers/flux/status.ts';
import { valuesOf } from '../../../fakes/controllers/flux/values.ts';
import { goJson } from '../../../fakes/go/json.ts';
import type { Lookup } from '../../../fakes/helm/engine/action.ts';
import { HelmError, isFailure, RenderError } from '../../../fakes/helm/engine/errors.ts';
import { fromSecret, lastDeployed, type Release } from '../../../fakes/helm/engine/release.ts';
import type { Rendered } from '../../../fakes/helm/engine/render.ts';
import { manifestObjects } from '../../../fakes/helm/engine/resources.ts';
import { caught, NotModelled } from '../../../fakes/values/errors.ts';
import { equal, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { objectsAt, textAt } from '../../../fakes/values/paths.ts';
import { hasUnknowns, UNKNOWN } from '../../../fakes/values/unknown.ts';
import type { VirtualClock } from '../../attempt/clock.ts';
import type { Problem } from '../../attempt/problem.ts';
import { atVersion } from '../../charts/flux-version.ts';
import { NoKustomize } from '../../charts/kustomize.ts';
import type { Chart } from '../../charts/load.ts';
import type { MissingChart } from '../../charts/pin.ts';
import type { ReleaseCharts } from '../../charts/release-charts.ts';
import type { Renders } from '../../charts/renders.ts';
import { versionToRender } from '../../charts/same-chart.ts';
import { identity } from '../../objects/reference.ts';
import { COMPLETE_THE_STATE, type KnownTypes } from '../../state/known-types.ts';
import { hasStandIns, STAND_IN } from '../../state/secrets/stand-ins.ts';
import type { ImpliedKinds } from '../implied-kinds.ts';
import { CannotTry, errorLine, type Outcome, untried } from '../outcome.ts';
import type { FleetPlan } from '../plan.ts';
import { addsStandIn, Dependence, orRenderError } from '../redacted/dependence.ts';
import { onlyNamesClass, UNKNOWN_CLASS } from '../redacted/unknown-class.ts';
import { keysNamedBy, mayHaveMoreKeys, withKeys } from '../redacted/unknown-keys.ts';
import type { Renderer, Rendering, RenderInput } from '../rendering.ts';
import type { Concessions } from './concessions.ts';
import type { Touches } from './release-order.ts';

const GET_KUSTOMIZE = 'put kustomize 5 or kubectl 1.27, or a later one, on PATH';

/** The cluster that Flux works on, with its charts and what is known of its types. */
export interface UpgradeCluster {
  plan: FleetPlan;
  charts: ReleaseCharts;
  flux: HelmController;
  kustomize: KustomizeController;
  touches: Touches;
  context: ControllerContext;
  clock: VirtualClock;
  effects: Effect[];
  settle: (timesOut: boolean) => Promise<void>;
  /** Those of settling. */
  problems: Problem[];
  concessions: Concessions;
  /** By `NAMESPACE/NAME`, the releases that have that `Cure`. */
  renderedAsInstalls: Set<string>;
  renders: Renders;
  renderer: Renderer;
  knownTypes: KnownTypes;
  start: Offer['start'];
  imply: ReturnType<ImpliedKinds['implier']>;
}

/** A release as it was before the migrations. */
export interface FormerRelease {
  release: KubeObject;
  /** Undefined if the old charts lack it. */
  chart?: Chart;
  /** Why the old charts cannot give it, although they have it. */
  chartError?: NotModelled;
  /** Why the chart that it pins cannot be had. */
  missingChart?: MissingChart;
  /** Equal for as long as nothing touches its spec, its values or its chart's source. */
  input: string;
  /** The state had its Secret, or the old chart has now made one. */
  isInstalled: boolean;
  /** That of its deployed revision. */
  secret?: KubeObject;
  /** What its status said, if it was not ready. Flux does not try the same input again. */
  failure?: Readiness;
  /** Why the old chart could not be installed. */
  installFailure?: Outcome & { message: string };
}

/** `isRetried` says that it may end otherwise once something else has changed. */
export type Worked = Outcome & { isRetried?: boolean; isDeployed?: boolean };

/** What Flux would do next with a release. */
export interface Work {
  offer: Offer;
  /** The `identity` of each object that it reads. It is complete once Flux has done it. */
  reads: Set<string>;
  renderAhead(): Promise<unknown>;
  outcomeOf(result: Result): Worked;
}

/** Such a release is tried again, since another may yet make what its chart looks up. */
class RendersWithNeither extends CannotTry {}

/** One HelmRelease as it is now. It notes what it reads, and refuses an answer that the state cannot give. */
export class ReleaseWork {
  readonly #release: KubeObject;
  readonly #cluster: UpgradeCluster;
  readonly #former: FormerRelease | undefined;
  readonly #reads = new Set<string>();
  readonly #dependence = new Dependence();
  #hasStandIns = false;
  #mayMissKeys = false;
  #rendered?: Pick<RenderInput, 'values' | 'target'>;

  constructor(release: KubeObject, cluster: UpgradeCluster, former?: FormerRelease) {
    this.#former = former;
    this.#release = release;
    this.#cluster = cluster;
  }

  values(): JsonObject {
    const keys = objectsAt(this.#release, 'spec.valuesFrom').map((each) => textAt(each, 'valuesKey') || 'values.yaml');
    let source: KubeObject | undefined;
    const values = caught(RenderError, () =>
      valuesOf(withKeys(this.#cluster.context.api, keys), this.#release, (lookup) => {
        source = lookup.objects[0];
        this.#read(lookup, 'valuesFrom reads');
      }),
    );
    if (values instanceof RenderError)
      throw source && hasUnknowns(source)
        ? new CannotTry(`its values in ${nameOf(source)} are unknown`, `give that ${source.kind} in \`state\``)
        : values;
    // A parent's chart may have passed its own stand-ins on.
    const text = goJson(values);
    this.#hasStandIns = STAND_IN.test(text);
    this.#dependence.hasUnknowns = UNKNOWN.test(text);
    return values;
  }

  revisions(): Release[] {
    return storedRevisions(this.#cluster.context, this.#release, wantedTarget(this.#release));
  }

  /** The outcome of a failure to read or render. Any other error is thrown on. */
  failure(error: unknown): Outcome {
    const release = this.#release;
    if (error instanceof NotModelled) return untried(release, error);
    if (!(error instanceof RenderError)) throw error;
    const doubt = this.#doubtAboutRender(error);
    if (doubt) return untried(release, doubt);
    const status = this.#former?.installFailure?.status === 'unrendered' ? 'still-broken' : 'unrendered';
    return { release, status, message: errorLine(error) };
  }

  /** If the old chart did not render either, the fault may be the state's, unless a snapshot shows that it never did. */
  #doubtAboutRender(error: RenderError): RendersWithNeither | undefined {
    if (this.#former?.installFailure?.status !== 'unrendered' || this.#cluster.knownTypes.showsEveryInstall)
      return undefined;
    const mend = 'give the state the values that the release really has, or take the snapshot with --upgrade';
    return new RendersWithNeither(`it renders with neither chart: ${error.message}`, mend);
  }

  /** Whether its last revision has a chart and its present values and settings. */
  isInSync(isChartOf: Offer['isChartOf']): boolean {
    return releaseStateOf(this.#release, this.revisions().at(-1), { values: this.values(), isChartOf }) === 'in-sync';
  }

  /** The outcome of a release that needs no more work. Flux may have deployed it at any time since the old charts. */
  settled(chart?: Chart): Outcome {
    const release = this.#release;
    const current = lastDeployed(this.revisions());
    const previous = this.#former?.secret && fromSecret(this.#former.secret);
    if (current === undefined || equal(current, previous)) return { release, status: 'unchanged' };
    const target = { revision: current.version, isUpgrade: current.version > 1 };
    this.#rendered ??= { values: current.config ?? {}, target };
    const [rendering, hasStandIns] = [chart && this.#rendering(chart, current), this.#hasStandIns];
    return { release, status: previous ? 'upgraded' : 'installed', previous, current, hasStandIns, rendering };
  }

  /** The install or upgrade that brings it to a chart. With a `doubt`, the chart is only rendered. */
  deployment(offered: Chart, how: Pick<Offer, 'isChartOf' | 'isOldInstall' | 'through'>, doubt?: NotModelled): Work {
    const [release, { context, plan, imply, start }, values] = [this.#release, this.#cluster, this.values()];
    const last = this.revisions().at(-1);
    const chart = atVersion(offered, versionToRender(offered, this.#former?.chart, last));
    // A new chart can reach it before its parent release changes its HelmRelease, so the two race.
    const isPinned = this.#cluster.charts.isPinned(context.api, release);
    if (last && !isPinned && !how.isChartOf(last)) this.#reads.add(identity(release));
    // A release that is made again does not get the random values of the one before it.
    const draw = last || how.isOldInstall ? 0 : release.metadata.uid!;
    const render: Offer['render'] = async (...args) => {
      // A chart that does not render fails, whatever else is in doubt.
      const rendered = await this.#render(chart, draw, ...args).catch((error: unknown) => {
        throw doubt && isFailure(error) && !(error instanceof RenderError) ? doubt : error;
      });
      if (doubt) throw doubt;
      return rendered;
    };
    const allRefusals: Refusal[] = [];
    // A rollback has refusals of its own, which are not why the release has failed.
    const refusalsIn = ({ message }: Error) => allRefusals.filter(({ address }) => message.includes(address.name));
    const offer: Offer = {
      ...{ ...how, chart, values, render, imply, start, major: plan.major, realHelm: () => plan.helm },
      isClientSide: plan.isClientSide?.[how.isOldInstall ? 'old' : 'new'],
      renderCrds: (...args) => this.#cluster.renders.crds(chart, ...args),
      kustomize: (...args) =>
        this.#cluster.renders.kustomize(...args).catch((error: unknown) => {
          throw error instanceof NoKustomize ? new CannotTry(error.message, GET_KUSTOMIZE) : error;
        }),
      doubtAbout: (error) => this.#doubtAbout(error, refusalsIn(error)),
      onLookup: (lookup) => {
        this.#dependence.hasUnknowns ||= lookup.objects.some(hasUnknowns);
        this.#hasStandIns ||= this.#dependence.hasUnknowns || lookup.objects.some(hasStandIns);
        this.#mayMissKeys ||= lookup.objects.some(mayHaveMoreKeys);
        this.#read(lookup, 'its chart looks up');
      },
      onRefusal: (refusal) => allRefusals.push(refusal),
      onRead: (object) => this.#reads.add(identity(object)),
    };
    const renderAhead = () => {
      const target = wantedTarget(release);
      const skipSchemaValidation = skipsSchema(release, last ? 'upgrade' : 'install');
      const helm = readingContext(context, release, target, { ...offer, imply: () => false });
      const options = { name: target.name, chart: chart.loaded, values, skipSchemaValidation };
      return render(helm, options, { revision: (last?.version ?? 0) + 1, isUpgrade: last !== undefined });
    };
    const outcomeOf = ({ error, isKnockOn }: Result): Worked => {
      if (error instanceof NotModelled)
        return { ...untried(release, error), isRetried: error === doubt || error instanceof RendersWithNeither };
      if (error instanceof RenderError) {
        const failure = this.failure(error);
        const mayInstall = last !== undefined && ['IsUpgrade', 'IsInstall'].some((word) => chart.loaded.mentions(word));
        return failure.status === 'unrendered' ? { ...failure, mayInstall } : failure;
      }
      if (!error) {
        const dependent = this.#hasStandIns && this.#dependence.doubtAbout(undefined);
        return dependent ? untried(release, dependent) : this.settled(chart);
      }
      const [refusals, rendering] = [refusalsIn(error), this.#rendering(chart)];
      const obstacle = error instanceof PodsBlocked ? error.obstacle : undefined;
      return { release, status: 'failed', message: errorLine(error), isKnockOn, refusals, obstacle, rendering };
    };
    return { offer, reads: this.#reads, renderAhead, outcomeOf };
  }

  #doubtAbout(error: Error, refusals: Refusal[]): CannotTry | undefined {
    if (error instanceof RenderError) return this.#doubtAboutRender(error);
    const isSure = error instanceof ChildFailed || refusals.some((refusal) => addsStandIn(refusal, error));
    const dependent = this.#hasStandIns && !isSure && this.#dependence.doubtAbout(error);
    return dependent || (refusals.length > 0 && refusals.every(onlyNamesClass) ? UNKNOWN_CLASS : undefined);
  }

  async #render(
    chart: Chart,
    draw: number | string,
    ...[helm, options, asked]: Parameters<Offer['render']>
  ): Promise<Rendered> {
    const { renders, context, concessions, renderedAsInstalls } = this.#cluster;
    const target = renderedAsInstalls.has(placeOf(this.#release)) ? { ...asked, isUpgrade: false } : asked;
    const render = (each: Chart, api = helm.api) =>
      renders.render(each, { ...helm, api }, { ...options, chart: each.loaded }, target, draw);
    const own = await orRenderError(render(chart));
    const fuller = this.#mayMissKeys && withKeys(helm.api, keysNamedBy(chart, options.values));
    const more = fuller ? [await orRenderError(render(chart, fuller))] : [];
    const rendered = this.#hasStandIns ? await this.#dependence.render(chart, own, render, options.values, more) : own;
    if (rendered instanceof RenderError) throw rendered;
    this.#rendered = { values: options.values, target };
    // helm looks a hook's kind up only once it has stored the revision, and Flux would not try again after that.
    const hooks = (rendered.hooks ?? []).flatMap(({ manifest }) => manifestObjects(manifest));
    const unserved = hooks.find(({ apiVersion, kind }) => !context.api.types.forKind(apiVersion, kind));
    if (unserved && !concessions.allows('guess-kind')) throw new HelmError(`no matches for kind "${unserved.kind}"`);
    return rendered;
  }

  #rendering(chart: Chart, current?: Release): Rendering | undefined {
    const { chart: old, secret } = this.#former ?? {};
    const input = { release: this.#release, charts: { old, new: chart }, hasStandIns: this.#hasStandIns };
    const revisions = { previous: secret && fromSecret(secret), current };
    return this.#rendered && this.#cluster.renderer.renderingOf({ ...input, ...revisions, ...this.#rendered });
  }

  #read({ apiVersion, type, namespace, name, objects }: Lookup, how: string): void {
    const { knownTypes } = this.#cluster;
    for (const object of objects) this.#reads.add(identity(object));
    if (type && name) this.#reads.add(identity({ apiVersion, kind: type.kind, metadata: { namespace, name } }));
    if (name && objects.length > 0) return;

    const group = apiVersion.replace(/\/?[^/]*$/, '');
    const isKnown = type
      ? knownTypes.knows({ type: typeName(type), namespace, name })
      : knownTypes.header.complete || (knownTypes.isSnapshot && knownTypes.lackingForDiscovery(group).length === 0);
    const lacking = type ? typeName(type) : `a type of ${apiVersion}`;
    if (!isKnown) throw new CannotTry(`${how} ${lacking}, which the snapshot lacks`, COMPLETE_THE_STATE);
  }
}
