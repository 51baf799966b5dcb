import fs from 'node:fs';
import path from 'node:path';
import { type SourceRef, sourceRefAt } from '../../fakes/controllers/flux/helm-release.ts';
import { isKustomization } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { InputError, onBadInput } from '../../fakes/values/errors.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { objectAt, textAt } from '../../fakes/values/paths.ts';
import { checkOutRevision, git } from '../charts/git.ts';
import type { FindObject } from '../charts/repository.ts';
import { identity } from '../objects/reference.ts';
import { isFolder, isWithin, realPath } from '../system/files.ts';
import { shownPath } from '../system/read-file.ts';
import { FluxProgram } from './flux-program.ts';
import { givenBy, OWN_SOURCE } from './forms.ts';
import { Builder, folderOf, newErrors } from './kustomization.ts';
import { KUSTOMIZATION_API } from './manifests.ts';
import { type FleetSpec, fleetStart, type Revision } from './revision.ts';
import { type Checkout, Sources } from './sources.ts';
import { finderAmong, type Survey, survey } from './survey.ts';

export interface Fleet {
  old: Revision;
  new: Revision;
  /** Every object of the static survey of each side. */
  surveyed: Record<'old' | 'new', { objects: KubeObject[]; find: FindObject }>;
}

interface Options {
  base?: string;
  offline: boolean;
  jobs: number;
  state: KubeObject[];
}

/** Builds a fleet in the working tree and at the base. Throws one InputError with the root's errors, or all that the base lacks. */
export async function openFleet(spec: FleetSpec, { base, offline, jobs, state }: Options): Promise<Fleet> {
  if (!fs.existsSync(fleetStart(spec)))
    throw new InputError(`fleet: ${shownPath(fleetStart(spec))}: no such file or folder`);
  const working = await workingTree(realPath(fleetStart(spec)), base);
  const start = path.relative(working.top, realPath(fleetStart(spec))) || '.';
  const [flux, fetching] = [new FluxProgram(jobs), { offline, fetched: new Map() }];
  const isBuilt = typeof spec === 'string' && isFolder(spec);
  const standIn = rootAt(start, { name: isBuilt ? 'flux-system' : 'fleet', namespace: 'flux-system' }, OWN_SOURCE);
  const open = (checkout: Checkout) => openSide(spec, checkout, standIn, new Builder(flux, fetching));
  const openBase = async (base: string) =>
    open({ ...working, folder: await checkOutRevision(working.top, base), prefix: `${base}:` });
  const sides = await Promise.all([open(working), ...(base === undefined ? [] : [openBase(base)])]);
  const [{ revision }, old = sides[0]] = sides;
  const own = isBuilt ? await ownRoot(revision, start) : undefined;
  for (const side of sides) side.revision.root = own ?? standIn;
  const [now, before] = (await Promise.all(sides.map((side) => side.survey(state)))) as [Survey, Survey?];
  const errors = newErrors(now.errors, now.isRootBroken ? [] : before?.errors);
  if (errors.length > 0) throw new InputError(errors.join('\n'));
  if (now.objects.length === 0 && !before?.objects.length)
    throw new InputError(`fleet: ${shownPath(fleetStart(spec))} gives no Kubernetes object`);
  return { old: old.revision, new: revision, surveyed: { old: before ?? now, new: now } };
}

async function workingTree(start: string, base: string | undefined): Promise<Checkout> {
  const folder = isFolder(start) ? start : path.dirname(start);
  const top = await git(folder, ['rev-parse', '--show-toplevel']).catch(onBadInput((error) => error));
  if (typeof top !== 'string') {
    if (base !== undefined)
      throw new InputError(`--base ${base}: ${shownPath(start)} is in no git repository (${top.message})`);
    const root = isWithin(start, process.cwd()) ? process.cwd() : folder;
    return { top: root, folder: root, prefix: '', remotes: [] };
  }
  const [remotes, ignored] = await Promise.all([
    git(top, ['remote', '--verbose']),
    git(top, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
  ]);
  // A fleet that git ignores is itself the output of some program.
  const paths = ignored.split('\0').filter((file) => !isWithin(start, path.join(top, file)));
  const untracked = new Set(paths.map((file) => path.join(file, '.')));
  return { top, folder: top, prefix: '', remotes: remotes.match(/(?<=\t)\S+/g) ?? [], untracked };
}

async function openSide(spec: FleetSpec, checkout: Checkout, root: KubeObject, builder: Builder) {
  const [given, sources] = [await givenBy(spec, folderOf(root), checkout), new Sources(checkout)];
  const { written } = given ?? {};
  if (written) builder.mayDefine(written.shown, () => written.text);
  let surveyed: Survey | undefined;
  // What the fleet defines and the cluster lacks so far is on its way, and Flux would wait for it.
  const orSurveyed =
    (find: FindObject): FindObject =>
    (...name) =>
      find(...name) ?? surveyed?.find(...name);
  const open = (source: SourceRef, find: FindObject) =>
    sources.open(source, sourceRefAt(revision.root), orSurveyed(find));
  const revision: Revision = {
    ...{ root, folder: checkout.folder, prefix: checkout.prefix, named: given?.named ?? {} },
    async filesOf(reference, find) {
      const source = await open(reference, find);
      return 'tree' in source ? { folder: source.tree.folder, prefix: source.prefix } : undefined;
    },
    async build(kustomization, find) {
      if (given && identity(kustomization) === identity(revision.root) && folderOf(kustomization) === folderOf(root))
        return given.build;
      const source = await open(sourceRefAt(kustomization), find);
      return 'tree' in source ? builder.build(kustomization, source.tree, orSurveyed(find)) : source;
    },
  };
  return { revision, survey: async (state: KubeObject[]) => (surveyed = await survey(revision, sources, state)) };
}

/** The root under the name that the folder itself gives it: in what `flux bootstrap` wrote, or in a FluxInstance. */
async function ownRoot(revision: Revision, folder: string): Promise<KubeObject | undefined> {
  const build = await revision.build(revision.root, () => undefined);
  const objects = 'objects' in build ? build.objects : [];
  for (const own of objects.filter((each) => isKustomization(each) && folderOf(each) === folder))
    // Other repositories have a `.` or a `deploy` too, but hardly a `clusters/prod`.
    if (folder.includes('/') || (await revision.filesOf(sourceRefAt(own), finderAmong(objects))))
      return rootAt(folder, own.metadata, { ...sourceRefAt(own) });
  const instance = objects.find(
    (each) => each.kind === 'FluxInstance' && folderOf({ ...each, spec: objectAt(each, 'spec.sync') }) === folder,
  );
  if (!instance) return undefined;
  const { namespace = 'flux-system' } = instance.metadata;
  const name = textAt(instance, 'spec.sync.name') || namespace;
  return rootAt(folder, { name, namespace }, { kind: textAt(instance, 'spec.sync.kind'), name, namespace });
}

/** Nothing says how the root is set up, so it is taken to decrypt. */
function rootAt(
  folder: string,
  { name, namespace = 'flux-system' }: KubeObject['metadata'],
  sourceRef: JsonObject,
): KubeObject {
  const spec = { interval: '10m', path: `./${folder}`, prune: true, sourceRef, decryption: { provider: 'sops' } };
  return { apiVersion: KUSTOMIZATION_API, kind: 'Kustomization', metadata: { name, namespace }, spec };
}
