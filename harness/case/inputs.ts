import path from 'node:path';
import { fleetStart } from '../fleet/revision.ts';
import { filesOf } from '../state/files.ts';
import { filesUnder, glob, isFile, isFolder, isWithin, repositoryOf } from '../system/files.ts';
import { codeOf, namedFiles } from '../system/named-files.ts';
import { scriptsOf, userFile } from './case-paths.ts';
import { type Case, hasUpgrade } from './case.ts';
import { isInVolume, type Surroundings } from './surroundings.ts';

const HELM_NAMES = /^(Chart\.|requirements\.|values\.|\.helmignore$|(templates|crds|charts)(\/|$))/;

type Keys = Pick<Surroundings, 'state' | 'charts' | 'mounts'>;

/** What some work is known to read before it starts. */
export interface Inputs {
  /** Scripts, and the files that they or the work name. */
  files: string[];
  /** Files and folders, as are the mounts. */
  states: string[];
  mounts: string[];
  charts: NonNullable<Keys['charts']>[];
}

/** `words` are those of a command, or the paths of scripts. `working` is where they run, unless in a fresh folder. */
export function inputsOfKeys(
  { state = [], charts, mounts = {} }: Keys,
  words: string[] = [],
  working = [process.cwd()],
): Inputs {
  return {
    files: withNamedFiles(words, working),
    states: state.map(({ entry }) => entry).filter((entry) => typeof entry === 'string'),
    mounts: Object.values(mounts).filter((source) => !isInVolume(source)),
    charts: charts ? [charts] : [],
  };
}

export function inputsOfCase(testCase: Case): Inputs {
  const { spec, folder, file } = testCase;
  const { state, charts, mounts, fleet, pins = [], ...keys } = spec as Case['spec'] & Keys;
  const own = inputsOfKeys({ state, mounts, charts: hasUpgrade(spec) ? charts : undefined });
  const local = (name: string) => userFile(name, testCase);
  const sources = scriptsOf(testCase);
  const working = [spec, ...(spec.attempts ?? [])].flatMap(({ cwd }) => cwd ?? []).map(local);
  const filesIn = (value: unknown) =>
    textsIn(value).flatMap((text) => [local(text), ...working.map((base) => path.resolve(base, text))].filter(isFile));
  return {
    ...own,
    files: [
      ...(file ? [path.resolve(file)] : []),
      ...withNamedFiles([...textsIn(sources), ...filesIn(sources)], working),
      ...pins.flatMap((side) => glob(path.resolve(folder, side.file))),
      ...(fleet ? fleetFiles(fleetStart(fleet)) : []),
      // Any other text of the case may be a path: a manifest, an argument, the file of a red proof.
      ...filesIn(keys),
    ],
    charts: [
      ...own.charts,
      ...sources.flatMap((source) =>
        typeof source === 'object' && 'chart' in source ? { new: local(source.chart) } : [],
      ),
    ],
  };
}

/** A Kustomization may name any path of its repository. */
function fleetFiles(start: string): string[] {
  return filesUnder(repositoryOf(start) ?? path.dirname(start), {}).filter((file) =>
    /(?<!\.case)\.(ya?ml|tpl)$/.test(file),
  );
}

/** Each file that is read, and the folders that are mounted. */
export async function filesRead(all: Inputs[]): Promise<string[]> {
  const each = (pick: (inputs: Inputs) => string[]) => [...new Set(all.flatMap(pick))];
  return [
    ...each(({ files, mounts }) => [...files, ...mounts]),
    // A folder may also hold reports, which are no part of the state.
    ...each(({ states }) => states).flatMap((entry) => (isFolder(entry) ? filesOf(entry).files : entry)),
    ...(await chartEntries(each(chartPathsOf))).filter(isFile),
  ];
}

export function chartPathsOf({ charts }: Inputs): string[] {
  return charts.flatMap((each) => [each.old ?? [], each.new ?? []].flat());
}

/** Outputs lie in a chart that holds the working folder. Of that one, only what helm or the chart names counts. */
export async function chartEntries(paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const entries = await (await import('../charts/find.ts')).chartInputs(paths);
  const roots = entries.filter((file) => path.basename(file) === 'Chart.yaml').map((file) => path.dirname(file));
  const home = roots.find((root) => isWithin(process.cwd(), root));
  if (home === undefined) return entries;
  const isOwn = (file: string) => HELM_NAMES.test(path.relative(home, file));
  const named = namedFiles(entries.filter(isOwn).map(codeOf), [home]);
  return entries.filter(
    (file) => isOwn(file) || file === home || !isWithin(file, home) || named.some((each) => isWithin(file, each)),
  );
}

/** The files among some words, and those that the words or the files name, beside those files or in `folders`. */
function withNamedFiles(words: string[], folders: string[]): string[] {
  const files = words.filter(isFile).map((file) => path.resolve(file));
  const code = [...words.filter((word) => !isFile(word)), ...files.map(codeOf)];
  const named = namedFiles(code, [...files.map((file) => path.dirname(file)), ...folders]);
  return [...files, ...named.filter(isFile)];
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return value.includes('\0') ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
