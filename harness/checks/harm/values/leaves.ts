import { wantedTarget } from '../../../../fakes/controllers/flux/helm-release.ts';
import { mergeMaps, readValues } from '../../../../fakes/controllers/flux/values.ts';
import { goJson } from '../../../../fakes/go/json.ts';
import type { ChartFiles } from '../../../../fakes/helm/engine/chart-files.ts';
import { digest } from '../../../../fakes/values/digest.ts';
import {
  entries,
  equal,
  isObject,
  type Json,
  type JsonObject,
  type KubeObject,
} from '../../../../fakes/values/json.ts';
import { objectsAt, textAt, valueAt } from '../../../../fakes/values/paths.ts';
import type { Chart } from '../../../charts/load.ts';
import { escapeRegExp } from '../../../objects/reference.ts';
import { cached } from '../../../system/cached.ts';
import { orElse } from '../../../system/or-else.ts';
import type { Rendering } from '../../../upgrade/rendering.ts';

/** A value that is no map, or a map with no keys. helm merges maps, and takes all else whole. */
export interface Leaf {
  path: string[];
  value: Json;
}

const DEFAULTS = new WeakMap<Chart, JsonObject>();

export function leavesOf(values: JsonObject, parent: string[] = []): Leaf[] {
  return entries(values).flatMap(([key, value]) => {
    const path = [...parent, key];
    return isObject(value) && entries(value).length > 0 ? leavesOf(value, path) : { path, value };
  });
}

/** The values.yaml of a chart, over those of its subcharts. */
export function defaultsOf(chart: Chart): JsonObject {
  return cached(DEFAULTS, chart, () => defaultsIn(chart.loaded.files, ''));
}

/** A subchart's values are under each of its aliases, or else under its name. */
function defaultsIn(files: ChartFiles, folder: string): JsonObject {
  const read = (file: string) => orElse(() => readValues(files.get(file)?.toString() ?? '', file), {});
  const declared = ['Chart.yaml', 'requirements.yaml'].flatMap((file) =>
    objectsAt(read(folder + file), 'dependencies'),
  );
  const layers = [...files.keys()].flatMap((file) => {
    if (!file.startsWith(folder) || !/^charts\/[^/]+\/Chart\.yaml$/.test(file.slice(folder.length))) return [];
    const [name, own] = [textAt(read(file), 'name'), defaultsIn(files, file.replace(/Chart\.yaml$/, ''))];
    const keys = declared.filter((each) => each.name === name).map((each) => textAt(each, 'alias') || name);
    return (keys.length > 0 ? keys : [name]).map((key): JsonObject => ({ [key]: own }));
  });
  return [...layers, read(`${folder}values.yaml`)].reduce(mergeMaps);
}

/** Equal for values that set the same keys, switch the same things on, and repeat the same defaults. */
export function valuesShape({ values, previous, charts }: Rendering): string {
  const defaults = [charts.old, charts.new].map((chart) => chart && defaultsOf(chart));
  const shapeOf = ({ path, value }: Leaf) => [
    path,
    !value || value === true ? value : [typeof value, equal(value, [])],
    ...[previous?.config, ...defaults].map((others) => equal(value, valueAt(others, path))),
  ];
  const both = [values, previous?.config ?? {}].map((each) => leavesOf(each).map(shapeOf));
  return digest(goJson([charts.old?.digest ?? '', charts.new.digest, both]), 32);
}

/** Text that is equal for releases whose objects differ only by the release's name and namespace. */
export function withoutOwnName(text: string, release: KubeObject): string {
  const { name, namespace } = wantedTarget(release);
  const words = [name, namespace].sort((a, b) => b.length - a.length).map(escapeRegExp);
  return text.replace(new RegExp(`\\b(${words.join('|')})\\b`, 'g'), '*');
}
