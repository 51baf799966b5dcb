import { InputError } from '../../fakes/values/errors.ts';
import { cached } from '../system/cached.ts';
import { warn } from '../system/warn.ts';
import { isPackageOf } from './compare.ts';
import { isIgnored } from './git.ts';
import type { ChartTree, Dependency } from './tree.ts';
import { isExact, isInRange, newestFirst } from './version-range.ts';

/** What a chart's own files cannot say about its dependencies. */
interface Build {
  /** The chart was built in the past, so it gets nothing that was not certainly in it. */
  isOld: boolean;
  /** It comes from a git revision, and so lacks all that git ignores. */
  isCheckout: boolean;
  isInGit: (chart: ChartTree) => boolean;
  /** The charts of its name on the other side of the upgrade, at any depth. */
  counterparts: (chart: ChartTree) => Promise<ChartTree[]>;
  /** One version of a dependency, if helm downloaded it for another chart. */
  borrow: (dependency: Dependency, version: string) => Promise<ChartTree | undefined>;
  /** Downloads a version or a range of a dependency, as source-controller does. */
  pull?: (dependency: Dependency, version: string) => Promise<ChartTree>;
}

/**
 * The chart with the subcharts that `helm dependency build` would leave in it, had it been run in each of its
 * dependencies first. A package that is there already stands for the download.
 */
export function withDependencies(root: ChartTree, build: Build): Promise<ChartTree> {
  const built = new Map<ChartTree, Promise<ChartTree>>();
  const once = (chart: ChartTree) => cached(built, chart, () => buildChart(chart));

  async function buildChart(chart: ChartTree): Promise<ChartTree> {
    if (chart.isPackage) return chart;
    const chosen = new Set<ChartTree>();
    for (const dependency of chart.dependencies) {
      const found = atHand(chart, dependency, build) ?? (await fromElsewhere(chart, dependency, build));
      if (found) chosen.add(found);
    }
    const declared = await Promise.all([...chosen].map(once));
    const subcharts = [...declared];
    for (const other of chart.subcharts.filter((each) => !chosen.has(each) && !each.isHidden)) {
      const rivals = declared.filter(({ name }) => name === other.name);
      if (rivals.some((rival) => rival.path === other.path || isPackageOf(other, rival))) continue;
      if (rivals.length > 0 || (await isLeftOver(other, chart, build))) leaveOut(other, rivals[0], build);
      else subcharts.push(await once(other));
    }
    if (build.isCheckout) await requireIgnoredSubcharts(chart, subcharts, build);
    return { ...chart, subcharts };
  }
  return once(root);
}

/** The dependency from its `file://` folder, or else from the chart's `charts` folder. */
function atHand(chart: ChartTree, dependency: Dependency, { isOld }: Build): ChartTree | undefined {
  const { name, version, repository, locked, source } = dependency;
  const present = chart.subcharts
    .filter((each) => each.name === name)
    .sort((a, b) => newestFirst(a.version, b.version));
  const folders = present.filter(({ isPackage }) => !isPackage);
  const first = (charts: ChartTree[], range: string) => charts.find((each) => isInRange(each.version, range));
  // helm leaves a vendored chart as it is, and has nowhere else to get a dependency with no repository.
  if (chart.isVendored && folders.length > 0) return first(folders, version) ?? folders[0];
  if (!repository) return first([...folders, ...present], version) ?? present[0];

  const sources = source?.name === name ? [source] : [];
  const found = first(sources, version) ?? first(folders, version) ?? first(present, locked ?? version);
  if (found && !isOld && source && found !== source)
    warn(`${chart.shown} asks for ${name} ${version}, which ${source.shown} is not, so ${found.shown} is used`);
  else if (found && !isOld && chart.lock && !(locked && isInRange(found.version, locked)))
    warn(`the lock file of ${chart.shown} does not have ${name} ${found.version}: run helm dependency update`);
  return found;
}

async function fromElsewhere(chart: ChartTree, dependency: Dependency, build: Build): Promise<ChartTree | undefined> {
  const { name, version, repository, locked, source } = dependency;
  const other = source ?? chart.subcharts.find((each) => each.name === name);
  if (chart.isVendored && !other) {
    // Authors delete the dependencies that they never turn on. Only a build of the new chart shows that this one counts.
    const others = build.isOld ? (await build.counterparts(chart)).flatMap(({ subcharts }) => subcharts) : [];
    if (!others.some((each) => each.name === name && !build.isInGit(each))) return undefined;
  }
  const isLocal = repository === '' || repository.startsWith('file://');
  const pinned = chart.lock ? locked : version;
  const isPinned = pinned !== undefined && isExact(pinned);
  const borrowed = !isLocal && isPinned ? await build.borrow(dependency, pinned) : undefined;
  if (borrowed) return borrowed;
  if (build.pull && !isLocal) return build.pull(dependency, locked ?? version);

  const wanted = `${chart.shown}: its dependency ${[name, (!source && locked) || version].join(' ').trim()}`;
  if (source) throw new InputError(`${wanted} is not at ${repository}, which holds ${source.name} ${source.version}`);
  const place = `${repository.startsWith('file://') ? `neither at ${repository} nor` : 'not'} in its charts folder`;
  const held = other ? `, which holds ${other.version}` : '';
  const unpinned = build.isOld && !isLocal && !isPinned ? ', and no lock file gives its version' : '';
  throw new InputError(
    `${wanted} is ${place}${held}${unpinned}${build.isOld || isLocal ? '' : ': run helm dependency build'}`,
  );
}

/** A script may fetch a subchart that the chart does not declare. Then nothing says what it fetched for the old chart. */
async function requireIgnoredSubcharts(chart: ChartTree, subcharts: ChartTree[], build: Build): Promise<void> {
  for (const next of await build.counterparts(chart)) {
    const known = new Set([...subcharts, ...next.dependencies].map(({ name }) => name));
    const isKept = ({ isPackage }: ChartTree) => !next.isPackage && (!isPackage || next.dependencies.length === 0);
    const fetched = next.subcharts.find((each) => !known.has(each.name) && isKept(each) && isIgnored(each.path));
    if (fetched)
      throw new InputError(`${chart.shown} may have had a subchart like ${fetched.shown}, which git ignores`);
  }
}

/** Whether a subchart that the chart does not ask for is the package of a former dependency, and not one added by hand. */
async function isLeftOver(subchart: ChartTree, chart: ChartTree, build: Build): Promise<boolean> {
  if (!subchart.isPackage) return false;
  const olds = build.isOld ? [] : await build.counterparts(chart);
  const former = [...(chart.lock ?? []), ...olds.flatMap(({ dependencies }) => dependencies)];
  return (
    former.some(({ name }) => name === subchart.name) || (chart.dependencies.length > 0 && !build.isInGit(subchart))
  );
}

/** `helm dependency build` deletes a stale package, but no folder. Nobody can say whether it was run in an old chart. */
function leaveOut(stale: ChartTree, rival: ChartTree | undefined, { isOld }: Build): void {
  const fact = rival
    ? `${stale.shown} differs from ${rival.shown}, the dependency that its chart asks for`
    : `${stale.shown} is no dependency of its chart`;
  if (isOld) throw new InputError(`${fact}, so it may or may not be installed`);
  if (!stale.isPackage) throw new InputError(`${fact}: remove one of them`);
  warn(`${fact}, so it is left out: delete it, or run helm dependency build`);
}
