import fs from 'node:fs';
import path from 'node:path';
import { parseYaml } from '../../fakes/encoding/yaml-read.ts';
import { type ChartFiles, readChart, UNPACKED } from '../../fakes/helm/engine/chart-files.ts';
import { InputError, NotModelled } from '../../fakes/values/errors.ts';
import { isObject, type Json, type JsonObject } from '../../fakes/values/json.ts';
import { valueAt } from '../../fakes/values/paths.ts';
import { cached } from '../system/cached.ts';
import { isFile, isFolder } from '../system/files.ts';
import { namingFile } from '../system/read-file.ts';
import { isInRange } from './version-range.ts';

/** A chart as it is on disk, with its subcharts and the folders that its dependencies name. */
export interface ChartTree {
  name: string;
  version: string;
  /** The real path of its folder, or of the package that it is in. */
  path: string;
  /** Its path as messages give it. */
  shown: string;
  /** Its dependencies are built already. */
  isPackage: boolean;
  /** It is in another chart's `charts` folder. */
  isVendored?: boolean;
  /** `.helmignore` hides this package. It can still stand for the download of a dependency. */
  isHidden?: boolean;
  /** Without those of its subcharts. */
  files: ChartFiles;
  /** What its `charts` folder holds. */
  subcharts: ChartTree[];
  dependencies: Dependency[];
  /** The dependencies in its lock file, if it has one. */
  lock?: Dependency[];
}

type Place = Pick<ChartTree, 'path' | 'shown' | 'isPackage' | 'isVendored'>;

export interface Dependency {
  name: string;
  /** A version or a range. */
  version: string;
  repository: string;
  /** The version in the lock file, if it fits. */
  locked?: string;
  /** The chart at its `file://` repository, if there is one. */
  source?: ChartTree;
}

/** Reads a chart and all that it depends on. `onRead` gets the real path of each file and folder. */
export async function readTree(
  chart: string,
  shown: string,
  onRead?: (file: string) => void,
  isArtifact = false,
): Promise<ChartTree> {
  // Many charts may depend on one library, which is read once. A chart that is still being read has no value yet.
  const trees = new Map<string, ChartTree | undefined>();

  const read = async (file: string, shown: string): Promise<ChartTree> => {
    if (!fs.existsSync(file)) throw new InputError(`${shown}: no such folder or chart archive`);
    const real = fs.realpathSync(file);
    if (!trees.has(real)) {
      trees.set(real, undefined);
      const files = await chartFiles(real, shown, onRead, isArtifact);
      trees.set(real, await treeOf(files, { path: real, shown, isPackage: isFile(real) }));
    }
    const tree = trees.get(real);
    if (!tree) throw new InputError(`${shown}: its file:// dependencies form a circle`);
    return tree;
  };

  const treeOf = async (all: ChartFiles, place: Place): Promise<ChartTree> => {
    const { files, entries } = splitOffSubcharts(all);
    const { path: folder, shown } = place;
    const tree = { ...place, ...nameAndVersion(files, shown), ...dependenciesOf(files, shown), files };
    const subcharts: ChartTree[] = [];
    for (const [entry, own] of entries) subcharts.push(await treeOf(own, placeIn(place, entry)));
    for (const dependency of place.isPackage ? [] : tree.dependencies) {
      const [, local] = /^file:\/\/(.*)/.exec(dependency.repository) ?? [];
      if (local !== undefined && isFile(path.resolve(folder, local, 'Chart.yaml')))
        dependency.source = await read(path.resolve(folder, local), shownFrom(shown, local));
      else if (local !== undefined) onRead?.(path.resolve(folder, local));
      for (const entry of packagesOf(folder, dependency.name).filter((each) => !entries.has(each))) {
        const hidden = await read(path.join(folder, 'charts', entry), `${shown}/charts/${entry}`);
        subcharts.push({ ...hidden, isHidden: true });
      }
    }
    return { ...tree, subcharts };
  };
  return read(chart, shown);
}

/** The charts at the `file://` repositories of a chart's dependencies. */
export function sourcesOf({ dependencies }: ChartTree): ChartTree[] {
  return dependencies.flatMap(({ source }) => source ?? []);
}

export function chartFiles(
  file: string,
  shown: string,
  onRead?: (file: string) => void,
  isArtifact = false,
): Promise<ChartFiles> {
  return readChart(file, onRead, isArtifact).catch((error: unknown) => {
    throw error instanceof NotModelled ? new InputError(`${shown} is ${error.message}`) : error;
  });
}

export function nameAndVersion(files: ChartFiles, shown: string): { name: string; version: string } {
  const metadata = yamlIn(files, 'Chart.yaml', shown);
  if (!metadata) throw new InputError(`${shown}: it has no Chart.yaml, or .helmignore hides it`);
  const [name, version] = [scalarAt(metadata, 'name'), scalarAt(metadata, 'version')];
  if (!name || !version) throw new InputError(`${shown}/Chart.yaml: a chart needs a name and a version`);
  return { name, version };
}

export function yamlIn(files: ChartFiles, name: string, shown: string): JsonObject | undefined {
  const text = files.get(name)?.toString();
  if (text === undefined) return undefined;
  const value = namingFile(`${shown}/${name}`, () => parseYaml(text), text) ?? {};
  if (!isObject(value)) throw new InputError(`${shown}/${name}: expected a map of YAML`);
  return value;
}

/** helm passes over what begins with `_` or `.` in `charts`. */
function splitOffSubcharts(all: ChartFiles): { files: ChartFiles; entries: Map<string, ChartFiles> } {
  const [files, entries] = [new Map<string, Buffer>(), new Map<string, ChartFiles>()];
  for (const [name, bytes] of all) {
    const [, entry, rest] = /^charts\/([^/]+)\/(.*)$/s.exec(name) ?? [];
    if (entry === undefined || rest === undefined) files.set(name, bytes);
    else if (!/^[_.]/.test(entry))
      cached(entries, entry.replace(UNPACKED, '.tgz'), (): ChartFiles => new Map()).set(rest, bytes);
  }
  return { files, entries };
}

function placeIn(parent: Place, entry: string): Place {
  return {
    path: parent.isPackage ? parent.path : fs.realpathSync(path.join(parent.path, 'charts', entry)),
    shown: `${parent.shown}/charts/${entry}`,
    isPackage: parent.isPackage || entry.endsWith('.tgz'),
    isVendored: true,
  };
}

/** The files of `apiVersion: v1` win, whatever version the chart claims. */
function dependenciesOf(files: ChartFiles, shown: string): Pick<ChartTree, 'dependencies' | 'lock'> {
  const [declared = [], lock] = [
    listedIn(files, 'requirements.yaml', shown) ?? listedIn(files, 'Chart.yaml', shown),
    listedIn(files, 'requirements.lock', shown) ?? listedIn(files, 'Chart.lock', shown),
  ];
  const dependencies = declared.map((dependency, index) => {
    // A lock file has no aliases. It tells two uses of one chart apart by their order.
    const candidates = [lock?.[index] ?? [], lock ?? []].flat();
    const fits = ({ name, version }: Dependency) => name === dependency.name && isInRange(version, dependency.version);
    return { ...dependency, locked: candidates.find(fits)?.version };
  });
  return { dependencies, lock };
}

function listedIn(files: ChartFiles, file: string, shown: string): Dependency[] | undefined {
  const listed = yamlIn(files, file, shown)?.dependencies;
  if (listed === undefined) return undefined;
  if (listed !== null && !(Array.isArray(listed) && listed.every((each) => scalarAt(each, 'name'))))
    throw new InputError(`${shown}/${file}: \`dependencies\` must be a list, and each needs a name`);
  return (listed ?? []).map((each) => ({
    name: scalarAt(each, 'name'),
    version: scalarAt(each, 'version'),
    repository: scalarAt(each, 'repository').replace(/(?<=\w)\/$/, ''),
  }));
}

/** helm reads `version: 1.5` as text. */
function scalarAt(value: Json, key: string): string {
  const found = valueAt(value, key);
  return typeof found === 'string' || typeof found === 'number' ? String(found) : '';
}

function packagesOf(folder: string, name: string): string[] {
  const charts = path.join(folder, 'charts');
  const entries = isFolder(charts) ? fs.readdirSync(charts) : [];
  return entries.filter(
    (file) => file.startsWith(`${name}-`) && file.endsWith('.tgz') && isFile(path.join(charts, file)),
  );
}

/** The path of an old chart may begin with its revision, which `..` must not remove. */
function shownFrom(shown: string, local: string): string {
  return path.isAbsolute(local) ? local : shown.replace(/[^:]*$/, (folder) => path.join(folder, local));
}
