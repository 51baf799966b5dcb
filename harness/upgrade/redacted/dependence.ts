import type { Refusal } from '../../../fakes/controllers/flux/helm-context.ts';
import { goJson } from '../../../fakes/go/json.ts';
import { RenderError } from '../../../fakes/helm/engine/errors.ts';
import { LoadedChart } from '../../../fakes/helm/engine/loaded-chart.ts';
import { type Rendered, sections } from '../../../fakes/helm/engine/render.ts';
import { KEEP_POLICY, manifestObjects } from '../../../fakes/helm/engine/resources.ts';
import { groupBy } from '../../../fakes/values/groups.ts';
import type { JsonObject, KubeObject } from '../../../fakes/values/json.ts';
import { valueAt } from '../../../fakes/values/paths.ts';
import { firstLines } from '../../../fakes/values/text.ts';
import type { Chart } from '../../charts/load.ts';
import { identity, objectName } from '../../objects/reference.ts';
import { mentions } from '../../objects/stamp.ts';
import { GIVE_THE_VALUE, mapScalars, namesKey } from '../../state/secrets/stand-ins.ts';
import { STAND_IN as EXACT_STAND_IN, redactedKeys } from '../../state/secrets/stand-ins.ts';
import { cached } from '../../system/cached.ts';
import { temporaryPath } from '../../system/cleanup.ts';
import { CannotTry } from '../outcome.ts';
import { type Branches, placeIn, withBranches } from './branches.ts';

/** A chart that tests stand-ins in more ways than this is given up on. */
const MOST_RENDERS = 24;
/** The fields that the server does not let an upgrade change, and those that decide what becomes of an object. */
const DECISIVE = [
  ...['spec.selector', 'spec.serviceName', 'spec.volumeClaimTemplates', 'spec.clusterIP', 'roleRef', 'type'],
  ['metadata', 'annotations', KEEP_POLICY],
];
const DECISIVE_IN_FULL = [
  'PersistentVolumeClaim',
  'PersistentVolume',
  'Job',
  'HelmRelease',
  'CustomResourceDefinition',
];

/** A chart may change its case. */
const STAND_IN = new RegExp(EXACT_STAND_IN, 'i');

const COPIES = new WeakMap<Chart, Map<string, Chart>>();

type Render = (chart: Chart) => Promise<Rendered>;

/** Finds out which parts of one release's upgrade depend on the values that a snapshot has redacted. */
export class Dependence {
  /** Some of the values are not redacted, but unknown to a repository. */
  hasUnknowns = false;
  /** The objects that the real values may add, drop, or give other decisive fields. */
  #undecided: KubeObject[] = [];
  /** Those, and the objects that have a stand-in in a decisive field. */
  #suspects: KubeObject[] = [];

  /**
   * The render to apply. It also holds the objects that only other values would give, so that helm prunes nothing that
   * it may really keep. Throws if whether the chart renders depends on those values. `more` are other renders that may
   * be the real one.
   */
  async render(
    chart: Chart,
    own: Rendered | RenderError,
    render: Render,
    values: JsonObject,
    more: (Rendered | RenderError)[],
  ): Promise<Rendered> {
    const others = [...(await this.#otherRenders(chart, render)), ...more];
    if (own instanceof RenderError) {
      const isSure = others.every((each) => each instanceof RenderError) && !blamesValues(own.message, values);
      throw isSure ? own : this.#doubt(`it reads redacted values, and fails: ${own.message}`);
    }
    const failure = others.find((each) => each instanceof RenderError);
    if (failure) throw this.#doubt(`with other values in place of the redacted ones, it fails: ${failure.message}`);

    const renders = [own, ...(others as Rendered[])].map(({ manifest = '' }) =>
      sections(manifest).flatMap((text) => manifestObjects(text).map((object) => ({ object, text }))),
    );
    const alike = groupBy(renders.flat(), ({ object }) => identity(object));
    const differs = (group: (typeof alike)[number]) =>
      group.length < renders.length || group.some(({ object }) => outlineOf(object) !== outlineOf(group[0].object));
    this.#undecided = alike.filter(differs).map(([{ object }]) => object);
    this.#suspects = [
      ...this.#undecided,
      ...alike.flatMap(([{ object }]) => (STAND_IN.test(outlineOf(object)) ? object : [])),
    ];
    const named = alike.find(([{ object }]) => STAND_IN.test(identity(object)));
    if (named) throw this.#doubt(`a redacted value names one of its objects, a ${named[0].object.kind}`);

    const rendered = new Set(renders[0]);
    const added = new Set(alike.flatMap(([first]) => (rendered.has(first) ? [] : first.text)));
    return added.size === 0 ? own : { ...own, manifest: [own.manifest, ...added].join('\n') };
  }

  /** The doubt that takes the place of a success, or of a failure to apply, if that depends on a redacted value. */
  doubtAbout(error: Error | undefined): CannotTry | undefined {
    const depends = (part: string) =>
      STAND_IN.test(part) ||
      this.#suspects.some(({ kind, metadata }) => mentions(part, kind) && mentions(part, metadata.name));
    // helm joins the errors of several objects.
    if (error)
      return error.message.split(' && ').every(depends)
        ? this.#doubt(`it reads redacted values, and fails: ${error.message}`)
        : undefined;
    const names = firstLines(this.#undecided.map(objectName), 3).join(', ');
    return names ? this.#doubt(`a redacted value decides what becomes of ${names}`) : undefined;
  }

  /** What a chart renders on each other branch that it may take where it tests a stand-in. */
  async #otherRenders(chart: Chart, render: Render): Promise<(Rendered | RenderError)[]> {
    const [known, results] = [[] as number[], [] as (Rendered | RenderError)[]];
    const queue: number[][] = [[]];
    for (let count = 0; queue[0]; count++) {
      if (count === MOST_RENDERS) throw this.#doubt('its chart decides too much on redacted values');
      const result = await orRenderError(render(copyOf(chart, { known, flipped: queue[0] })));
      const place = result instanceof RenderError ? placeIn(result) : undefined;
      if (place === 0) throw this.#doubt('its chart parses a redacted value');
      if (place !== undefined) {
        known.push(place);
        queue.push([...queue[0], place]);
      } else if (queue.shift()!.length > 0) results.push(result);
    }
    return results;
  }

  /** The messages are written for a snapshot. */
  #doubt(message: string): CannotTry {
    if (!this.hasUnknowns) return new CannotTry(message, 'take the snapshot with --show-secrets');
    return new CannotTry(message.replace('a redacted', 'an unknown').replace('redacted', 'unknown'), GIVE_THE_VALUE);
  }
}

/** Whether a write sets a field that cannot change, and that was empty. That fails whatever the real value is. */
export function addsStandIn({ live, sent }: Refusal, { message }: Error): boolean {
  let adds = false;
  mapScalars(sent, (value, path) => {
    const isFixed = path[0] === 'spec' && DECISIVE.includes(`spec.${path[1]}`);
    adds ||= isFixed && STAND_IN.test(String(value)) && (valueAt(live, path) ?? '') === '';
    return value;
  });
  return adds && live !== undefined && /immutable|Forbidden: updates/.test(message);
}

export function orRenderError(render: Promise<Rendered>): Promise<Rendered | RenderError> {
  return render.catch((error: unknown) => {
    if (error instanceof RenderError) return error;
    throw error;
  });
}

function copyOf(chart: Chart, branches: Branches): Chart {
  const key = JSON.stringify(branches);
  return cached(
    cached(COPIES, chart, () => new Map<string, Chart>()),
    key,
    () => {
      const loaded = new LoadedChart(withBranches(chart.loaded.files, branches), temporaryPath());
      return { ...chart, loaded, digest: `${chart.digest} ${key}` };
    },
  );
}

/** A schema's complaint does not quote the value, but names its key. */
function blamesValues(message: string, values: JsonObject): boolean {
  return STAND_IN.test(message) || redactedKeys(values).some((key) => namesKey(message, key));
}

function outlineOf(object: KubeObject): string {
  const paths = DECISIVE_IN_FULL.includes(object.kind) ? [...DECISIVE, 'spec'] : DECISIVE;
  return goJson([...paths, ...(object.immutable ? ['data'] : [])].map((path) => valueAt(object, path) ?? null));
}
