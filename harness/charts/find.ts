import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../fakes/values/errors.ts';
import type { Json } from '../../fakes/values/json.ts';
import { textAt } from '../../fakes/values/paths.ts';
import { isFile } from '../system/files.ts';
import { shownPath } from '../system/read-file.ts';
import { chartFiles, type ChartTree, nameAndVersion, readTree, yamlIn } from './tree.ts';

/** A chart's folder or archive. */
export interface FoundChart extends Pick<ChartTree, 'name' | 'version' | 'shown'> {
  path: string;
  /** Its Chart.yaml. */
  metadata: Json;
  /** For a chart of a git revision: the folder that the whole revision is checked out in. */
  checkout?: string;
  /** Flux builds it from `checkout`, where its `valuesFiles` are too. */
  isInSource?: boolean;
  /** An ExternalArtifact holds its folder as it is, and nothing packages it. */
  isArtifact?: boolean;
}

/** The charts and `.tgz` packages at some paths, or anywhere under them. A chart's own subcharts are not among them. */
export async function findCharts(paths: string[], mayBeLibrary = false): Promise<FoundChart[]> {
  const charts = new Map<string, FoundChart>();
  for (const start of paths) {
    if (!fs.existsSync(start)) throw new InputError(`${shownPath(start)}: no such folder or chart archive`);
    const found = await Promise.all(
      chartPaths(start).map((file) => describeChart(file, shownPath(file), mayBeLibrary)),
    );
    const usable = found.filter((chart) => chart !== undefined);
    if (usable.length === 0)
      throw new InputError(`${shownPath(start)}: no chart archive, and no folder with a Chart.yaml`);
    for (const chart of usable) charts.set(fs.realpathSync(chart.path), chart);
  }
  return [...charts.values()];
}

/** `onRead` gets the real path of each folder that is searched. */
export function chartPaths(start: string, onRead?: (folder: string) => void): string[] {
  if (isFile(start) || isFile(path.join(start, 'Chart.yaml'))) return [start];
  onRead?.(fs.realpathSync(start));
  const entries = fs
    .readdirSync(start, { withFileTypes: true })
    .filter(({ name }) => !/^(\.|node_modules$)/.test(name));
  return entries.flatMap((entry) => {
    const file = path.join(start, entry.name);
    // A link is followed only to a chart, since links to other folders may form a circle.
    const isWanted =
      entry.isDirectory() || isFile(path.join(file, 'Chart.yaml')) || (file.endsWith('.tgz') && isFile(file));
    return isWanted ? chartPaths(file, onRead) : [];
  });
}

/** Undefined for an archive of something else, and for a library unless it `mayBeLibrary`. */
export async function describeChart(
  file: string,
  shown: string,
  mayBeLibrary = false,
): Promise<FoundChart | undefined> {
  const files = isFile(file)
    ? await chartFiles(file, shown)
    : new Map([['Chart.yaml', fs.readFileSync(path.join(file, 'Chart.yaml'))]]);
  const metadata = yamlIn(files, 'Chart.yaml', shown);
  if (!metadata || (textAt(metadata, 'type') === 'library' && !mayBeLibrary)) return undefined;
  return { ...nameAndVersion(files, shown), path: file, shown, metadata };
}

/**
 * The real path of each file and folder that the charts at some paths are read from, sorted. Every file is listed, so
 * a folder stands only for its list of names. A broken chart gives what was read up to the fault.
 */
export async function chartInputs(paths: string[]): Promise<string[]> {
  const inputs = new Set<string>();
  const onRead = (file: string) => void inputs.add(file);
  for (const chart of paths.filter((each) => fs.existsSync(each)).flatMap((each) => chartPaths(each, onRead))) {
    await readTree(chart, chart, onRead).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
    });
  }
  return [...inputs].sort();
}
