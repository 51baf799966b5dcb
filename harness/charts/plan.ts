import type { RealHelm } from '../../fakes/tool.ts';
import { InputError } from '../../fakes/values/errors.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { findHelm } from '../system/helm-program.ts';
import { chartsNamed } from './choose.ts';
import { findCharts, type FoundChart } from './find.ts';
import { chartsAtRevision } from './git.ts';
import { ChartLoader, type Side } from './load.ts';
import { bestFor, type Pin } from './pin.ts';
import { ChartPuller } from './pull.ts';
import type { Repository } from './repository.ts';
import { RemoteSchemas } from './schemas.ts';

/** The `charts` key, with absolute paths. */
interface ChartsSpec {
  new?: string | string[];
  old?: string | string[];
  /** A git revision, at which the paths of `new` hold the old charts. */
  base?: string;
  use?: Record<string, string>;
  publishedFirst?: boolean;
  publishedBy?: string;
}

interface FleetSources {
  repositories: Record<Side, Repository>;
  offline: boolean;
}

/** The charts of an upgrade, and the helm that renders them. It serves any number of clusters. */
export interface UpgradePlan {
  helm: RealHelm;
  major: 3 | 4;
  old: FoundChart[];
  new: FoundChart[];
  use: Record<string, string>;
  loader: ChartLoader;
  schemas: RemoteSchemas;
  /** With `base`. Without it, the given charts replace the version that a release asks for. */
  honoursPins: boolean;
  /** Only a fleet gets charts from their sources. */
  fleet?: FleetSources & { puller: ChartPuller };
  /** The new charts are on offer before the first migration runs. */
  isPublishedFirst: boolean;
  /** The `NAMESPACE/NAME` of the release whose upgrade brings the other new charts. */
  publisher?: string;
  /** Only these releases are rehearsed. If each side has just one chart, they all use it. */
  selects?: (release: KubeObject) => boolean;
}

/** Finds the charts and helm before any migration runs, so that a mistake costs no time. */
export async function planUpgrade(spec: ChartsSpec, major: 3 | 4 = 4, sources?: FleetSources): Promise<UpgradePlan> {
  const { base, use = {}, publishedFirst: isPublishedFirst = false } = spec;
  const [paths, oldPaths] = [[spec.new ?? []].flat(), [spec.old ?? []].flat()];
  if (paths.length === 0 && !sources)
    throw new InputError('say where the new charts are, with --new-charts DIR or `charts.new`');
  if (base !== undefined && oldPaths.length > 0 && !sources)
    throw new InputError('the old charts come from --base or from --old-charts, not from both');
  const charts = await findCharts(paths);
  const old = await (base === undefined || oldPaths.length > 0
    ? findCharts(oldPaths)
    : sources
      ? fleetChartsAt(paths, base)
      : chartsAtRevision(paths, base));
  for (const [key, name] of Object.entries(use)) {
    if (chartsNamed([...charts, ...old], [name]).length === 0)
      throw new InputError(`\`charts.use\` gives ${key} the chart ${name}, but no chart has that name or folder`);
  }
  const helm = findHelm(major);
  if (helm === undefined) throw new InputError('rehearsing charts needs the real helm, which is not on PATH');
  const fleet = sources && { ...sources, puller: new ChartPuller(helm, sources.offline) };
  let withLibraries: Promise<FoundChart[]> | undefined;
  const pull = async (pin: Pin) => {
    const given = await (withLibraries ??= findCharts([...paths, ...oldPaths], true));
    return (
      bestFor(
        pin,
        given.filter(({ name }) => name === pin.name),
      ) ?? fleet!.puller.get(pin)
    );
  };
  const schemas = new RemoteSchemas(helm, sources?.offline ?? false);
  const loader = new ChartLoader({ old, new: charts }, { pull, schemas });
  return {
    helm,
    major,
    old,
    new: charts,
    use,
    isPublishedFirst,
    publisher: spec.publishedBy,
    loader,
    schemas,
    honoursPins: base !== undefined,
    fleet,
  };
}

/** A folder that is outside git, or that the revision lacks, serves both sides. */
async function fleetChartsAt(paths: string[], base: string): Promise<FoundChart[]> {
  const charts: FoundChart[] = [];
  for (const each of paths) {
    const atBase = await chartsAtRevision([each], base).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
    });
    charts.push(...(atBase ?? (await findCharts([each]))));
  }
  return charts;
}
