import { placeOf, type SourceRef } from '../../fakes/controllers/flux/helm-release.ts';
import { goJson } from '../../fakes/go/json.ts';
import { InputError } from '../../fakes/values/errors.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { textAt } from '../../fakes/values/paths.ts';
import { STAND_IN } from '../state/secrets/stand-ins.ts';
import { cached } from '../system/cached.ts';
import { type ChartSource, isFromFolder, matchingKeys } from './choose.ts';
import type { FoundChart } from './find.ts';
import type { Chart, Side } from './load.ts';
import { isNamedTag, MissingChart } from './pin.ts';
import type { UpgradePlan } from './plan.ts';
import { GIVE_CHART } from './pull.ts';
import type { FindObject, SourceFiles } from './repository.ts';
import { chartIn } from './source-chart.ts';

interface Request {
  release: KubeObject;
  source: ChartSource;
  side: Side;
  find: FindObject;
}

/** Gets a release's chart as source-controller would: from the repository, or else as a package. */
export class FleetCharts {
  readonly #plan: UpgradePlan;
  readonly #fleet: NonNullable<UpgradePlan['fleet']>;
  /** By `NAMESPACE/NAME`: the source object that the old fleet lacked for it. The real cluster may have that. */
  readonly #lacked = new Map<string, string>();
  /** The digest, moving tag or git reference that a given chart stands for. It cannot stand for another too. */
  readonly #standsFor = new Map<string, string>();

  constructor(plan: UpgradePlan, fleet: NonNullable<UpgradePlan['fleet']>) {
    this.#plan = plan;
    this.#fleet = fleet;
  }

  namedFor(release: KubeObject, source: ChartSource, side: Side) {
    const { named } = this.#fleet.repositories[side];
    return matchingKeys(named, release, source).map((key) => named[key])[0];
  }

  async load(
    { release, source, side, find }: Request,
    choose: () => FoundChart | undefined,
    loadGiven: (found: FoundChart) => Promise<Chart | undefined>,
  ): Promise<Chart | undefined> {
    const { ref, spec, pin, address } = source;
    const [repository, named] = [this.#fleet.repositories[side], this.namedFor(release, source, side)];
    if (named) return this.#built(repository, ref, { chart: named.chart, valuesFiles: named.valuesFiles ?? [] });
    const object = `${ref.kind} ${ref.namespace}/${ref.name}`;
    if (STAND_IN.test(object + textAt(spec, 'chart')))
      throw new MissingChart(
        `a value in the name of its chart or of ${object} is unknown`,
        'give the fleet that value, in `state`',
      );
    const isFolder = isFromFolder(spec) || ref.kind === 'ExternalArtifact';
    const files = isFolder ? await repository.filesOf(ref, find) : undefined;
    if (side === 'old') this.#lacked.set(placeOf(release), address ? '' : object);
    // A controller or Flux's bootstrap makes these, so the manifests need not have them.
    const isMadeElsewhere = ref.kind === 'ExternalArtifact' || (isFolder && ref.name === 'flux-system');
    if (!address && !isMadeElsewhere && ![...this.#lacked.values()].includes(object))
      throw new MissingChart(`its source ${object} does not exist`);
    if (files) return this.#built(files, ref, spec);
    if (pin?.isMistyped) throw new MissingChart(`${object} needs both \`type: oci\` and an oci:// URL, or neither`);

    const given = choose();
    const mark = pin ? pin.digest || (isNamedTag(pin) ? pin.version : '') : goJson(address ?? null);
    if (given && (!mark || cached(this.#standsFor, given.path, () => mark) === mark)) return loadGiven(given);
    if (pin && address) return this.#plan.loader.load(await this.#fleet.puller.get(pin), spec).catch(unreadable);
    const why = address ? 'is another repository, which is not fetched' : 'is not in the fleet';
    throw new MissingChart(`${source.reference}: its source ${object} ${why}`, GIVE_CHART);
  }

  /** Flux builds it at either revision in the same way, and fails on whatever is wrong with it. */
  async #built(files: SourceFiles, { kind }: SourceRef, spec: JsonObject): Promise<Chart> {
    const { loader } = this.#plan;
    let found: FoundChart | undefined;
    try {
      found = { ...(await chartIn(files, textAt(spec, 'chart'))), isArtifact: kind === 'ExternalArtifact' };
      return await loader.load(found, spec);
    } catch (error) {
      if (!(error instanceof InputError || error instanceof MissingChart)) throw error;
      const missing =
        error instanceof MissingChart
          ? new MissingChart(`${found!.name} depends on ${error.message}`, error.mend)
          : new MissingChart(error.message);
      const identity = await (found && loader.digestAtHand(found, spec).catch(() => undefined));
      throw Object.assign(missing, {
        identity: identity ?? error.message.replaceAll(files.prefix, '').replaceAll(files.folder, ''),
      });
    }
  }
}

function unreadable(error: unknown): never {
  throw error instanceof InputError ? new MissingChart(error.message, GIVE_CHART) : error;
}
