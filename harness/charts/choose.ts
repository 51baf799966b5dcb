import path from 'node:path';
import { type Api, find } from '../../fakes/cluster/api.ts';
import { type SourceRef, sourceRefAt } from '../../fakes/controllers/flux/helm-release.ts';
import { InputError } from '../../fakes/values/errors.ts';
import type { Json, JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { objectAt, textAt, valueAt } from '../../fakes/values/paths.ts';
import { matchesGlob } from '../objects/reference.ts';
import type { FoundChart } from './find.ts';
import { type Pin, pinIn, pinOf } from './pin.ts';
import type { FindObject } from './repository.ts';

/** Where a HelmRelease says that its chart is. */
export interface ChartSource {
  /** Its `chart`, or the name of its `chartRef`. */
  reference: string;
  /** What the chart may be called, the surest first. */
  names: string[];
  /** The spec of its HelmChart. */
  spec: JsonObject;
  /** It comes with no HelmChart, and Flux knows it by a digest. */
  hasDigest?: boolean;
  /** The object that the chart's files come from, or else the HelmChart that is missing. */
  ref: SourceRef;
  /** What that object says of where the files are. Undefined if it is not here. */
  address?: Json[];
  /** Absent for a chart that is built from a folder, whatever its version. */
  pin?: Pin;
}

export function finderOf(api: Api): FindObject {
  return (kind, namespace, name) => {
    const type = api.types.resolve(`${kind}.source.toolkit.fluxcd.io`) ?? api.types.resolve(kind);
    return type && find(api, { type, namespace, name });
  };
}

export function chartSourceOf(from: Api | FindObject, release: KubeObject): ChartSource {
  const lookUp = typeof from === 'function' ? from : finderOf(from);
  const follow = (holder: KubeObject, field: string) => {
    const { kind, namespace, name } = sourceRefAt(holder, field);
    const object = kind && name ? lookUp(kind, namespace, name) : undefined;
    const address = object && ['url', 'ref', 'bucketName'].map((key) => valueAt(object, `spec.${key}`) ?? null);
    return { object, ref: { kind, namespace, name }, address };
  };
  const helmChart = (holder: KubeObject, field: string) => {
    const [spec, { object, ...origin }] = [objectAt(holder, field), follow(holder, `${field}.sourceRef`)];
    const pin = isFromFolder(spec) ? undefined : pinIn(object, textAt(spec, 'chart'), textAt(spec, 'version'));
    return { ...origin, spec, pin };
  };
  const chart = textAt(release, 'spec.chart.spec.chart');
  if (chart) return { reference: chart, names: [chart], ...helmChart(release, 'spec.chart.spec') };
  const { object: source, ref, address } = follow(release, 'spec.chartRef');
  const names = [textAt(source, 'spec.chart'), path.posix.basename(textAt(source, 'spec.url')), ref.name];
  const named = { reference: ref.name, names: names.filter(Boolean) };
  if (source && ref.kind === 'HelmChart') return { ...named, ...helmChart(source, 'spec') };
  const isPlainVersion = /^[^:]+$/.test(textAt(source, 'status.artifact.revision'));
  return {
    ...{ ...named, ref, address, spec: objectAt(source, 'spec') },
    hasDigest: ref.kind === 'OCIRepository' || (ref.kind === 'ExternalArtifact' && !isPlainVersion),
    pin: source && ref.kind === 'OCIRepository' ? pinOf(source) : undefined,
  };
}

/** Whether source-controller builds the chart of a HelmChart from a folder, and does not download a package. */
export function isFromFolder(spec: JsonObject): boolean {
  return /^(GitRepository|Bucket)$/.test(textAt(spec, 'sourceRef.kind'));
}

/** The keys of `charts.use` that match a release, closest first. Each is `hr/NAMESPACE/NAME`, or a chart's or chartRef's name. */
export function matchingKeys(use: Record<string, unknown>, { metadata }: KubeObject, { reference }: ChartSource) {
  const names = [`hr/${metadata.namespace}/${metadata.name}`, reference];
  return names.flatMap((name) => Object.keys(use).filter((key) => matchesGlob(key, name)));
}

/** The charts that the first of some names means: by the end of their path, by their own name, or by their folder's. */
export function chartsNamed(charts: FoundChart[], names: string[]): FoundChart[] {
  for (const name of names.map((each) => path.posix.normalize(each).replace(/\/$/, ''))) {
    const rules = [
      (chart: FoundChart) => name.includes('/') && `/${chart.path}`.endsWith(`/${name}`),
      (chart: FoundChart) => chart.name === path.posix.basename(name),
      (chart: FoundChart) => path.basename(chart.path) === path.posix.basename(name),
    ];
    const found = rules.map((rule) => charts.filter(rule)).find(({ length }) => length > 0);
    if (found) return found;
  }
  return [];
}

/** Refuses to choose between two charts. */
export function onlyOne([first, second]: FoundChart[]): FoundChart | undefined {
  if (!first || !second) return first;
  const advice = 'give only one of them, or name its folder under `charts.use`';
  throw new InputError(`two charts are named ${first.name}, ${first.shown} and ${second.shown}: ${advice}`);
}
