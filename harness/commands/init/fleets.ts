import path from 'node:path';
import { parseYamlWithLines } from '../../../fakes/encoding/yaml-read.ts';
import { groupBy } from '../../../fakes/values/groups.ts';
import type { Json } from '../../../fakes/values/json.ts';
import { textAt, textsAt } from '../../../fakes/values/paths.ts';
import { isFile, isFolder, isWithin, textOrNothing } from '../../system/files.ts';
import { orElse } from '../../system/or-else.ts';
import { FOR_TESTS } from './migrations.ts';

/** Where the path is in a FluxInstance, in the HelmRelease of its chart, and in a file of that chart's values. */
const SYNC_PATHS = ['spec.sync.path', 'spec.values.instance.sync.path', 'instance.sync.path'];

/** A value for the `fleet` key. */
export type Fleet = string | { chart: string };

interface Manifest {
  file: string;
  value: Json;
}

/** The Flux clusters among the files under `root`, or else the charts that hold releases. The likeliest comes first. */
export function findFleets(root: string, files: string[]): Fleet[] {
  const shown = (folder: string) => path.relative(root, folder) || '.';
  const yaml = files.filter((file) => /\.ya?ml$/.test(file) && isFile(file) && !FOR_TESTS.test(shown(file)));
  const charts = yaml.filter((file) => path.basename(file) === 'Chart.yaml').map((file) => path.dirname(file));
  const chartOf = (file: string) => charts.find((chart) => isWithin(file, path.join(chart, 'templates')));
  const manifests = yaml.filter((file) => !chartOf(file)).flatMap(manifestsIn);
  const synced = manifests.flatMap((manifest) => syncedFolders(manifest, root));
  const clusters = [...new Set(synced.length > 0 ? synced : unreachedFolders(manifests, root))].map(shown);
  const rank = (folder: string) =>
    2 * Number(/cluster/.test(folder)) + Number(/\b(prod|production|main)\b/.test(folder));
  if (clusters.length > 0) return clusters.sort((a, b) => rank(b) - rank(a));
  const releases = yaml.filter((file) => chartOf(file) && /^kind: *["']?HelmRelease\b/m.test(textOrNothing(file)));
  return groupBy(releases, (file) => chartOf(file)!)
    .sort((a, b) => b.length - a.length)
    .map(([file]) => ({ chart: shown(chartOf(file)!) }));
}

export function folderOf(fleet: Fleet): string {
  return typeof fleet === 'string' ? fleet : fleet.chart;
}

function manifestsIn(file: string): Manifest[] {
  const text = textOrNothing(file);
  if (!/kustomize\.toolkit\.fluxcd\.io\/|\b(sync|resources|components)"?:/.test(text)) return [];
  return orElse(() => parseYamlWithLines(text), []).map(({ value }) => ({ file, value }));
}

/** What Flux is told to sync: by the Flux Operator, or by the Kustomization of `flux bootstrap`. */
function syncedFolders(manifest: Manifest, root: string): string[] {
  const isBootstrap = path.basename(manifest.file) === 'gotk-sync.yaml';
  const own = isBootstrap ? appliedFolders(manifest, root) : [];
  const asked = SYNC_PATHS.map((field) => textAt(manifest.value, field)).filter(Boolean);
  return [...own, ...asked.map((folder) => path.resolve(root, `./${folder}`))].filter((folder) =>
    isInside(folder, root),
  );
}

/** The outermost folders of Kustomizations that no Kustomization applies, and no kustomization.yaml elsewhere includes. */
function unreachedFolders(manifests: Manifest[], root: string): string[] {
  const reached = manifests.flatMap((manifest) => [...appliedFolders(manifest, root), ...includedFolders(manifest)]);
  const holders = new Set(manifests.filter(({ value }) => sourceOf(value)).map(({ file }) => path.dirname(file)));
  const overlays = manifests.map((manifest) => [path.dirname(manifest.file), includedFolders(manifest)] as const);
  for (const holder of holders)
    for (const [overlay, bases] of overlays) if (bases.includes(holder)) holders.add(overlay);
  const folders = [...holders].filter((folder) => !reached.some((other) => isWithin(folder, other)));
  return folders.filter((folder) => !folders.some((other) => other !== folder && isWithin(folder, other)));
}

/** Empty for a patch, and for anything but a Kustomization of Flux's. */
function sourceOf(value: Json): string {
  return textAt(value, 'apiVersion').startsWith('kustomize.toolkit.') ? textAt(value, 'spec.sourceRef.name') : '';
}

function appliedFolders({ value }: Manifest, root: string): string[] {
  const [source, folder] = [sourceOf(value), path.resolve(root, `./${textAt(value, 'spec.path')}`)];
  // Any source has a root, so that path does not show that the source is this repository.
  return source && isInside(folder, root) && (folder !== root || source === 'flux-system') ? [folder] : [];
}

function includedFolders({ file, value }: Manifest): string[] {
  const folder = path.dirname(file);
  return [...textsAt(value, 'resources'), ...textsAt(value, 'components')]
    .map((entry) => path.resolve(folder, entry))
    .filter((entry) => !isWithin(entry, folder))
    .map((entry) => (isFile(entry) ? path.dirname(entry) : entry));
}

function isInside(folder: string, root: string): boolean {
  return isWithin(folder, root) && isFolder(folder);
}
