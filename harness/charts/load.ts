import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { mergeMaps, readValues } from '../../fakes/controllers/flux/values.ts';
import { goJson } from '../../fakes/go/json.ts';
import { type ChartFiles, ChartSize } from '../../fakes/helm/engine/chart-files.ts';
import { RenderError } from '../../fakes/helm/engine/errors.ts';
import { LoadedChart } from '../../fakes/helm/engine/loaded-chart.ts';
import { digest } from '../../fakes/values/digest.ts';
import { InputError, NotModelled } from '../../fakes/values/errors.ts';
import type { JsonObject } from '../../fakes/values/json.ts';
import { textAt, textsAt } from '../../fakes/values/paths.ts';
import { cached } from '../system/cached.ts';
import { temporaryPath } from '../system/cleanup.ts';
import { isFile, isWithin, textOrNothing } from '../system/files.ts';
import { warn } from '../system/warn.ts';
import { isFromFolder } from './choose.ts';
import { isUntouched } from './compare.ts';
import { withDependencies } from './dependencies.ts';
import type { FoundChart } from './find.ts';
import { isTracked } from './git.ts';
import type { Pin } from './pin.ts';
import type { RemoteSchemas } from './schemas.ts';
import { fileIn, isInside } from './source-chart.ts';
import { type ChartTree, type Dependency, readTree, sourcesOf, yamlIn } from './tree.ts';
import { isInRange } from './version-range.ts';

export type Side = 'old' | 'new';
type ChartPlace = Pick<FoundChart, 'path' | 'shown' | 'checkout' | 'isInSource' | 'isArtifact'>;

/** A chart as Flux's source controller hands it to helm. */
export interface Chart extends FoundChart {
  loaded: LoadedChart;
  /** Equal for charts with the same files. */
  digest: string;
  /** A schema of its values could not be fetched, and is left out. */
  hasUnknownSchema?: boolean;
}

/** What a chart may need from elsewhere. */
interface Network {
  /** Gets a dependency of a chart that Flux builds from a source. */
  pull?: (pin: Pin) => Promise<FoundChart>;
  schemas?: RemoteSchemas;
}

/** Loads each chart once, and only if a release uses it or a dependency is looked for in it. */
export class ChartLoader {
  readonly #sides: Record<Side, FoundChart[]>;
  readonly #trees = new Map<string, Promise<ChartTree>>();
  readonly #checkouts = new Set<string>();
  readonly #charts = new Map<string, Promise<Chart>>();
  readonly #network: Network;

  constructor(sides: Partial<Record<Side, FoundChart[]>> = {}, network: Network = {}) {
    this.#network = network;
    this.#sides = { old: [], new: [], ...sides };
  }

  /**
   * `source` is the spec of a HelmChart, which may name files to take the place of `values.yaml`. A fault in a new
   * chart is bad input. Nobody can mend an old chart, so a fault there is a doubt about the releases that need it.
   */
  load(found: FoundChart, source: JsonObject = {}, side: Side = 'new'): Promise<Chart> {
    const key = goJson([
      side,
      found.path,
      found.isInSource ?? false,
      found.isArtifact ?? false,
      textsAt(source, 'valuesFiles'),
      source.ignoreMissingValuesFiles ?? false,
    ]);
    return cached(this.#charts, key, async () => {
      const files = await (side === 'new' ? this.filesOf(found) : this.#oldFiles(found));
      if (textsAt(source, 'valuesFiles').length > 0) files.set('values.yaml', mergedValuesFiles(found, files, source));
      const hasUnknownSchema = await this.#network.schemas?.removeUnknown(files, found.name);
      return { ...found, loaded: new LoadedChart(files, temporaryPath()), digest: digestOf(files), hasUnknownSchema };
    });
  }

  /** The files of a new chart, with its dependencies. */
  async filesOf(found: ChartPlace): Promise<ChartFiles> {
    return this.#built(await this.#tree(found), 'new', found.isInSource);
  }

  /** Tells whether a chart that cannot be built has changed: by its own files, and those of the dependencies at hand. */
  async digestAtHand(found: FoundChart, source: JsonObject): Promise<string> {
    const values = textsAt(source, 'valuesFiles').map((name) => textOrNothing(fileIn(found.checkout!, name)));
    return digest(goJson([values, chartsIn([await this.#tree(found)]).map(({ files }) => digestOf(files))]), 32);
  }

  async #oldFiles(found: FoundChart): Promise<ChartFiles> {
    try {
      const tree = await this.#tree(found);
      return await this.#built(tree, 'old').catch(async (error: unknown) => {
        const namesakes = await this.#readable(this.#sides.new.filter(({ name }) => name === found.name));
        const twin = error instanceof InputError && namesakes.find((next) => isUntouched(tree, next, this.#isInGit));
        if (!twin) throw error;
        warn(`${found.shown} has not changed, so it gets the dependencies that ${twin.shown} has now`);
        return this.#built(twin, 'new');
      });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      warn(`an old chart cannot be built: ${error.message}. Build it yourself, and give it with --old-charts`);
      throw new NotModelled(`its old chart cannot be built: ${error.message}`);
    }
  }

  async #built(tree: ChartTree, side: Side, isInSource = false): Promise<ChartFiles> {
    const pull = isInSource ? this.#network.pull : undefined;
    yamlIn(tree.files, 'values.yaml', tree.shown);
    const others = this.#sides[side === 'old' ? 'new' : 'old'].filter(({ name }) => name === tree.name);
    const built = await withDependencies(tree, {
      isOld: side === 'old',
      isCheckout: this.#isCheckedOut(tree) && !isInSource,
      isInGit: this.#isInGit,
      counterparts: async (chart) => chartsIn(await this.#readable(others)).filter(({ name }) => name === chart.name),
      borrow: (dependency, version) =>
        this.#download([...others, ...this.#sides.new, ...this.#sides.old], dependency, version),
      pull: pull && (async ({ repository, name }, version) => this.#tree(await pull({ repository, name, version }))),
    });
    return flattened(built);
  }

  /** A folder that git holds is no download, since its author may have changed it. */
  async #download(lenders: FoundChart[], wanted: Dependency, version: string): Promise<ChartTree | undefined> {
    const isWanted = ({ name, repository }: Dependency) => name === wanted.name && repository === wanted.repository;
    for (const lender of lenders) {
      const found = chartsIn(await this.#readable([lender]))
        .filter(({ isPackage, dependencies }) => !isPackage && dependencies.some(isWanted))
        .flatMap(({ subcharts }) => subcharts)
        .filter((each) => each.name === wanted.name && isInRange(each.version, version))
        .find((each) => each.isPackage || !this.#isInGit(each));
      if (found) return found;
    }
    return undefined;
  }

  readonly #isInGit = (chart: ChartTree): boolean => this.#isCheckedOut(chart) || isTracked(chart.path);

  #isCheckedOut(chart: ChartTree): boolean {
    return [...this.#checkouts].some((checkout) => isWithin(chart.path, checkout));
  }

  #tree({ path: file, shown, checkout, isInSource, isArtifact }: ChartPlace): Promise<ChartTree> {
    if (checkout && !isInSource) this.#checkouts.add(checkout);
    const refuseOutside = (read: string) => {
      if (checkout && !isInside(read, checkout))
        throw new InputError(
          `${shown} reads ${read}, which is no part of ${isInSource ? 'its source' : 'that revision'}`,
        );
    };
    return cached(this.#trees, `${checkout}\0${file}\0${isArtifact}`, () =>
      readTree(file, shown, refuseOutside, isArtifact),
    );
  }

  /** A fault in another chart matters only to that chart's releases. */
  async #readable(charts: FoundChart[]): Promise<ChartTree[]> {
    const results = await Promise.allSettled(charts.map((found) => this.#tree(found)));
    return results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  }
}

function digestOf(files: ChartFiles): string {
  const hash = createHash('sha256');
  for (const name of [...files.keys()].sort()) hash.update(`${name}\0`).update(files.get(name)!).update('\0');
  return hash.digest('hex');
}

/** Some charts, with their subcharts and `file://` dependencies at any depth. */
function chartsIn(roots: ChartTree[]): ChartTree[] {
  const charts = new Set(roots);
  for (const chart of charts) for (const each of [...chart.subcharts, ...sourcesOf(chart)]) charts.add(each);
  return [...charts];
}

/** A subchart's folder is named by its chart, so that it does not matter to the digest where it came from. */
function flattened(root: ChartTree): ChartFiles {
  const [files, size] = [new Map<string, Buffer>(), new ChartSize()];
  const add = (chart: ChartTree, prefix: string) => {
    for (const [name, bytes] of chart.files) {
      size.add(`${chart.shown}/${name}`, bytes.length);
      files.set(prefix + name, bytes);
    }
    const folders = new Map(chart.subcharts.map((each) => [`${each.name}-${each.version}`, each]));
    for (const [folder, each] of folders)
      add(each, `${prefix}charts/${folder.replace(/^[_.]|[^\w.+-]|\.tgz$/g, '-')}/`);
  };
  try {
    add(root, '');
  } catch (error) {
    throw error instanceof NotModelled ? new InputError(`${root.shown} is ${error.message}`) : error;
  }
  return files;
}

/**
 * The values in the `valuesFiles` of a HelmChart's spec. In a git repository or a bucket, the paths start at its root,
 * and Flux reads them even if `.helmignore` hides them.
 */
function mergedValuesFiles(chart: FoundChart, files: ChartFiles, source: JsonObject): Buffer {
  const isInRepository = isFromFolder(source);
  const read = (file: string) => (isFile(file) ? fs.readFileSync(file) : undefined);
  const inChart = (name: string) => {
    const file = path.posix.relative(isInRepository ? textAt(source, 'chart') : '', name);
    if (file.startsWith('../')) throw new NotModelled(`valuesFiles names ${name}, which is outside the chart`);
    return files.get(file) ?? (isInRepository ? read(fileIn(fs.realpathSync(chart.path), file)) : undefined);
  };
  const parts = textsAt(source, 'valuesFiles').map((name) => {
    const bytes = chart.isInSource ? read(fileIn(chart.checkout!, name)) : inChart(name);
    if (!bytes && source.ignoreMissingValuesFiles !== true)
      throw new RenderError(`valuesFiles names ${name}, which ${chart.isInSource ? 'its source' : 'the chart'} lacks`);
    return readValues(bytes?.toString() ?? '', `valuesFiles finds no map of YAML in ${name}`);
  });
  return Buffer.from(goJson(parts.reduce(mergeMaps)));
}
