import { stringifyJson } from '../../fakes/encoding/json.ts';
import { goJson } from '../../fakes/go/json.ts';
import type { Context, Lookup } from '../../fakes/helm/engine/action.ts';
import { RenderError } from '../../fakes/helm/engine/errors.ts';
import { hasWord } from '../../fakes/helm/engine/loaded-chart.ts';
import { lookUp } from '../../fakes/helm/engine/lookup.ts';
import { MAX_PACKED_BYTES } from '../../fakes/helm/engine/release.ts';
import { render, type Rendered, type RenderOptions, type RenderTarget } from '../../fakes/helm/engine/render.ts';
import { digest } from '../../fakes/values/digest.ts';
import { equal, type JsonObject } from '../../fakes/values/json.ts';
import { comparable } from '../objects/compare.ts';
import { cached } from '../system/cached.ts';
import { runKustomize } from './kustomize.ts';
import type { Chart } from './load.ts';
import { type Render, type RenderRequest, StoredRenders } from './stored-renders.ts';
import { traitsOf } from './traits.ts';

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

  /** Each `draw` is a run of its own, with other random values. */
  async render(
    chart: Chart,
    context: Context,
    options: RenderOptions,
    target: RenderTarget,
    draw = 0,
  ): Promise<Rendered> {
    const { name, values, skipSchemaValidation = false } = options;
    const { revision, isUpgrade = false, defaults = null } = target;
    const { kubernetesVersion = '' } = context.api.types.server;
    const release = [context.namespace, name, values, skipSchemaValidation, revision, isUpgrade, defaults];
    const input = goJson([chart.digest, chart.version, kubernetesVersion, draw, ...release]);
    const key = digest(input, 32);
    // Nothing is awaited between finding no render and starting one, or two would start.
    let kept = this.#cache.has(key) ? await this.#cache.get(key) : undefined;
    if (!kept || !isCurrent(kept, context)) {
      const asksTypes = chart.loaded.mentions('Capabilities') || hasWord(input, 'Capabilities');
      const served = (lookups: Lookup[]) =>
        asksTypes || lookups.some(({ type }) => !type) ? context.api.types.advertised().join() : undefined;
      const request = { key, context, served, traits: traitsOf(chart.loaded, input) };
      const running = this.#stored
        .orRun(request, () => run(chart, request, options, target))
        .catch((error: unknown) => ({ error, lookups: [] }));
      this.count += 1;
      this.#cache.set(key, running);
      kept = await running;
    }
    for (const lookup of kept.lookups) context.onLookup?.(lookup);
    if (kept.rendered === undefined) throw kept.error;
    return kept.rendered;
  }
}

async function run(
  chart: Chart,
  request: RenderRequest,
  options: RenderOptions,
  target: RenderTarget,
): Promise<Render> {
  const { context } = request;
  const lookups: Lookup[] = [];
  const served = context.api.types.advertised().join();
  const outcome = await render({ ...context, onLookup: (lookup) => lookups.push(lookup) }, options, target).then(
    (rendered) => ({ rendered: trimmed(rendered, chart) }),
    (error: unknown) => ({ error }),
  );
  return { ...outcome, lookups, served: request.served(lookups) && served };
}

/** A chart's files are most of a release's Secret, so their digest takes their place. They stay if it may not fit. */
function trimmed(rendered: Rendered, { loaded, digest }: Chart): Rendered {
  const { metadata, values } = rendered.chart ?? {};
  const rest = { ...rendered, chart: { metadata, values, digest } };
  const fits = loaded.storedSize + stringifyJson(rest).length < MAX_PACKED_BYTES;
  return fits ? rest : { ...rendered, chart: { ...rendered.chart, digest } };
}

function isCurrent({ error, lookups, served }: Render, { api }: Context): boolean {
  if (error !== undefined && !(error instanceof RenderError)) return false;
  if (served !== undefined && served !== api.types.advertised().join()) return false;
  return lookups.every((lookup) => {
    const isServed = lookup.type === undefined || api.types.forKind(lookup.apiVersion, lookup.type.kind);
    return isServed && equal(lookUp(api, lookup).map(comparable), lookup.objects.map(comparable));
  });
}
