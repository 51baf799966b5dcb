import type { ControllerContext } from '../../fakes/controllers/controller.ts';
import { skipsSchema } from '../../fakes/controllers/flux/deploy-options.ts';
import { readingContext } from '../../fakes/controllers/flux/helm-context.ts';
import { wantedTarget } from '../../fakes/controllers/flux/helm-release.ts';
import type { Context } from '../../fakes/helm/engine/action.ts';
import { HelmError } from '../../fakes/helm/engine/errors.ts';
import type { Release } from '../../fakes/helm/engine/release.ts';
import type { RenderTarget } from '../../fakes/helm/engine/render.ts';
import { manifestObjects } from '../../fakes/helm/engine/resources.ts';
import { NotModelled } from '../../fakes/values/errors.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { textAt } from '../../fakes/values/paths.ts';
import type { Chart, Side } from '../charts/load.ts';
import type { UpgradePlan } from '../charts/plan.ts';
import type { Renders } from '../charts/renders.ts';
import { cached } from '../system/cached.ts';
import type { PastCluster } from './past-cluster.ts';

type Content = Pick<Release, 'manifest' | 'hooks'>;

/** How one more render differs from that of the upgrade. */
export interface Variant {
  /** The old chart is rendered as it was installed. */
  side?: Side;
  values?: JsonObject;
  /** Equal renders share one result, unless they differ in this. */
  draw?: number;
  /** An install in which `lookup` finds none of the release's own objects. */
  isFresh?: boolean;
}

/** What the upgrade gave helm for a release, and the revisions before and after it. */
export interface RenderInput {
  release: KubeObject;
  charts: { old?: Chart; new: Chart };
  values: JsonObject;
  target: RenderTarget;
  previous?: Release;
  /** Absent if the upgrade failed. */
  current?: Release;
  /** Its values, or what its chart looks up, hold the stand-ins of a snapshot. */
  hasStandIns: boolean;
}

/** The means to render a release again, against the cluster as it was before its upgrade. */
export interface Rendering extends RenderInput {
  /** Undefined if that does not render, or if there is no old chart. */
  again(variant?: Variant): Promise<KubeObject[] | undefined>;
  /** What the upgrade rendered. */
  objects(): Promise<KubeObject[] | undefined>;
  /** Those of the `crds` folders that its values turn on. */
  crds(): Promise<KubeObject[]>;
}

interface RendererOptions {
  plan: UpgradePlan;
  renders: Renders;
  jobs: number;
}

const OBJECTS = new WeakMap<Content, KubeObject[]>();

/** The objects of a manifest and its hooks, but for tests. */
export function renderedObjects(content: Content = {}): KubeObject[] {
  return cached(OBJECTS, content, () => {
    const hooks = (content.hooks ?? []).filter(({ events = [] }) => events.some((event) => event !== 'test'));
    const objects = [content, ...hooks].flatMap(({ manifest }) => manifestObjects(manifest));
    return objects.filter((object) => textAt(object, 'kind') && textAt(object, 'metadata.name'));
  });
}

/** Renders the releases of one cluster again once their upgrade is over, up to `jobs` at a time. */
export class Renderer {
  readonly #context: ControllerContext;
  readonly #past: PastCluster;
  readonly #options: RendererOptions;
  readonly #lanes: Promise<unknown>[] = [];

  constructor(context: ControllerContext, past: PastCluster, options: RendererOptions) {
    this.#context = context;
    this.#past = past;
    this.#options = options;
  }

  renderingOf(input: RenderInput): Rendering {
    const again = (variant: Variant = {}) => this.#inTurn(() => this.#render(input, variant));
    const crds = async () => {
      const options = { name: wantedTarget(input.release).name, chart: input.charts.new.loaded, values: input.values };
      return manifestObjects(
        await this.#options.renders.crds(input.charts.new, this.#helm(input.release, false), options),
      );
    };
    return {
      ...{ ...input, again },
      objects: async () => (input.current ? renderedObjects(input.current) : again()),
      crds: async () => (await this.#inTurn(crds)) ?? [],
    };
  }

  async #render(input: RenderInput, variant: Variant): Promise<KubeObject[] | undefined> {
    const { side = 'new', values = input.values, draw = 0, isFresh = false } = variant;
    const [{ release }, chart] = [input, input.charts[side]];
    if (chart === undefined) return undefined;
    const target = side === 'old' || isFresh ? { revision: 1 } : input.target;
    const skipSchemaValidation = skipsSchema(release, target.revision > 1 ? 'upgrade' : 'install');
    const options = { name: wantedTarget(release).name, chart: chart.loaded, values, skipSchemaValidation };
    return renderedObjects(
      await this.#options.renders.render(chart, this.#helm(release, isFresh), options, target, draw),
    );
  }

  #helm(release: KubeObject, isFresh: boolean): Context {
    const { major, helm } = this.#options.plan;
    const target = wantedTarget(release);
    const context = readingContext(this.#context, release, target, { major, realHelm: () => helm, imply: () => false });
    const isOwn = ({ metadata }: KubeObject) => metadata.annotations?.['meta.helm.sh/release-name'] === target.name;
    return { ...context, api: this.#past.before(release, context.api, (object) => isFresh && isOwn(object)) };
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T | undefined> {
    const ahead = this.#lanes.length < this.#options.jobs ? undefined : this.#lanes.shift();
    const result = Promise.resolve(ahead)
      .then(work)
      .catch((error: unknown) => {
        if (!(error instanceof HelmError || error instanceof NotModelled)) throw error;
        return undefined;
      });
    this.#lanes.push(result);
    return result;
  }
}
