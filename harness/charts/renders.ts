import { stringifyJson } from '../../fakes/encoding/json.ts';
import { goJson } from '../../fakes/go/json.ts';
import type { Context, Lookup } from '../../fakes/helm/engine/action.ts';
import { RenderError } from '../../fakes/helm/engine/errors.ts';
import { hasWord } from '../../fakes/helm/engine/loaded-chart.ts';
import { lookUp } from '../../fakes/helm/engine/lookup.ts';
import { MAX_PACKED_BYTES, pack } from '../../fakes/helm/engine/pack.ts';
import {
  hasCrds,
  render,
  renderCrds,
  type Rendered,
  type RenderOptions,
  type RenderTarget,
} from '../../fakes/helm/engine/render.ts';
import { digest } from '../../fakes/values/digest.ts';
import { sum } from '../../fakes/values/groups.ts';
import { equal, type JsonObject } from '../../fakes/values/json.ts';
import { comparable } from '../objects/compare.ts';
import { cached } from '../system/cached.ts';
import { runKustomize } from './kustomize.ts';
import type { Chart } from './load.ts';
import { type Render, type RenderRequest, servedTo, StoredRenders } from './stored-renders.ts';
import { traitsOf } from './traits.ts';

type Run = (context: Context) => Promise<Rendered>;

/**
 * Keeps each render, so that releases can be rendered ahead, several at once, and need not be rendered again for another
 * order. A render is used only while the cluster would still answer it the same.
 */
export class Renders {
  /** Those that an earlier run has stored count too. */
  count = 0;
  readonly #stored = new StoredRenders();
  readonly #cache = new Map<string, Promise<Render>>();
  readonly #kustomized = new Map<string, Promise<string>>();

  kustomize(manifest: string, settings: JsonObject): Promise<string> {
    return cached(this.#kustomized, digest(goJson(settings) + manifest, 32), () => runKustomize(manifest, settings));
  }

  /** Each `draw` has other random values. One that is a text is never stored, since a state may hold what it drew. */
  render(chart: Chart, context: Context, options: RenderOptions, target: RenderTarget, draw: number | string = 0) {
    const { name, values, skipSchemaValidation = false } = options;
    const { revision, isUpgrade = false, defaults = null } = target;
    const input = goJson([context.namespace, name, values, skipSchemaValidation, isUpgrade, defaults]);
    const traits = traitsOf(chart.loaded, input);
    const differsByRevision = traits.draws || chart.loaded.mentions('Revision') || hasWord(input, 'Revision');
    if (typeof draw === 'string' && !traits.draws) draw = 0;
    traits.isFleeting ||= typeof draw === 'string';
    const run = async (told: Context) => trimmed(await render(told, options, target), chart);
    return this.#result(chart, [input, differsByRevision && revision, draw].join(), { context, traits }, run);
  }

  /** The manifests of the `crds` folders that some values turn on. */
  async crds(chart: Chart, context: Context, options: RenderOptions): Promise<string> {
    if (!hasCrds(chart.loaded)) return '';
    const traits = { isFleeting: false, draws: false, readsServerFields: false, askedTypes: [] };
    const values = hasOptionalSubcharts(chart) ? options.values : {};
    const run = async () => ({
      manifest: await renderCrds(context, { name: 'crds', chart: options.chart, values }),
      notes: undefined,
    });
    return (await this.#result(chart, goJson(values), { context, traits }, run)).manifest!;
  }

  async #result(chart: Chart, input: string, given: Omit<RenderRequest, 'key'>, run: Run): Promise<Rendered> {
    const { context } = given;
    const key = digest([chart.digest, chart.version, context.api.types.server.kubernetesVersion, input].join(), 32);
    const request = { ...given, key };
    // Nothing is awaited between finding no render and starting one, or two would start.
    let kept = this.#cache.has(key) ? await this.#cache.get(key) : undefined;
    if (!kept || !isCurrent(kept, request)) {
      const running = this.#stored
        .orRun(request, () => watched(run, request))
        .catch((error: unknown) => ({ error, lookups: [], served: '' }));
      this.count += 1;
      this.#cache.set(key, running);
      kept = await running;
    }
    for (const lookup of kept.lookups) context.onLookup?.(lookup);
    if (kept.rendered === undefined) throw kept.error;
    return kept.rendered;
  }
}

function hasOptionalSubcharts({ loaded }: Chart): boolean {
  return [...loaded.files].some(
    ([name, bytes]) => /(^|\/)(Chart|requirements)\.yaml$/.test(name) && /condition|tags/i.test(bytes.toString()),
  );
}

/** Notes what a run of helm is told of the cluster. */
async function watched(run: Run, request: RenderRequest): Promise<Render> {
  const lookups: Lookup[] = [];
  const advertised = request.context.api.types.advertised();
  const outcome = await run({ ...request.context, onLookup: (lookup) => lookups.push(lookup) }).then(
    (rendered) => ({ rendered }),
    (error: unknown) => ({ error }),
  );
  return { ...outcome, lookups, served: servedTo(request, lookups, advertised) };
}

/** A chart's files are most of a release's Secret, so their digest takes their place. They stay if it may not fit. */
function trimmed(rendered: Rendered, { loaded, digest }: Chart): Rendered {
  const { metadata, values } = rendered.chart ?? {};
  const rest = { ...rendered, chart: { metadata, values, digest } };
  const { templates, files, schema = '' } = loaded.stored;
  const unpacked = sum([...templates, ...files].map(({ name, data }) => name.length + data.length)) + schema.length;
  const fitsWith = (size: number) => unpacked + size < MAX_PACKED_BYTES || loaded.storedSize + size < MAX_PACKED_BYTES;
  // A post-renderer may add to the manifest.
  const fits = fitsWith(stringifyJson(rest).length) || fitsWith(2 * pack(rest).length);
  return fits ? rest : { ...rendered, chart: { ...rendered.chart, digest } };
}

function isCurrent({ error, lookups, served }: Render, request: RenderRequest): boolean {
  const { api } = request.context;
  if (error !== undefined && !(error instanceof RenderError)) return false;
  if (served !== servedTo(request, lookups)) return false;
  return lookups.every((lookup) => {
    const isServed = lookup.type === undefined || api.types.forKind(lookup.apiVersion, lookup.type.kind);
    return isServed && equal(lookUp(api, lookup).map(comparable), lookup.objects.map(comparable));
  });
}
