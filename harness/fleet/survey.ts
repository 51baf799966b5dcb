import { sourceRefAt } from '../../fakes/controllers/flux/helm-release.ts';
import { isKustomization } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { InputError } from '../../fakes/values/errors.ts';
import { at, type KubeObject } from '../../fakes/values/json.ts';
import type { FindObject } from '../charts/repository.ts';
import { byIdentity, identity } from '../objects/reference.ts';
import { isStrict } from './flux-version.ts';
import { folderOf } from './kustomization.ts';
import type { Build, Revision } from './revision.ts';
import type { Sources } from './sources.ts';
import { variableSources } from './variables.ts';

/** A Kustomization whose variables come from its own objects may never settle. */
const MOST_BUILDS = 10;
/** How often a folder may be among the Kustomizations above itself, under other names. */
const MOST_REPEATS = 2;

export interface Survey {
  objects: KubeObject[];
  find: FindObject;
  errors: string[];
  isRootBroken: boolean;
}

/** Builds every Kustomization that follows from the root, and again whenever an object that it reads appears or changes. */
export async function survey(revision: Revision, sources: Sources, state: KubeObject[]): Promise<Survey> {
  const done = new Map<string, { inputs: string; build: Build; times: number }>();
  for (let { root } = revision; ;) {
    const { kustomizations, builds, objects } = reachedFrom(root, (each) => done.get(identity(each))?.build);
    // After `flux bootstrap`, the root applies its own definition.
    root = kustomizations[0] = objects.find((each) => identity(each) === identity(root)) ?? root;
    const find = finderAmong([...state, ...objects]);
    sources.generators = [...objects, ...state].filter(({ kind }) => kind === 'ArtifactGenerator');
    // Any of these may be behind an ExternalArtifact, or be the root's source.
    const all = objects.filter(({ kind }) => /^(GitRepository|Bucket|ArtifactGenerator)$/.test(kind));
    const inputsOf = (each: KubeObject) => {
      const { kind, namespace, name } = sourceRefAt(each);
      return stringifyJson([each.spec, variableSources(each, find), find(kind, namespace, name), isStrict(find), all]);
    };
    const stale = kustomizations.filter((each) => {
      const { inputs, times = 0 } = done.get(identity(each)) ?? {};
      return times < MOST_BUILDS && inputs !== inputsOf(each);
    });
    const errors = new Set(builds.flatMap((build) => ('errors' in build ? build.errors : [])));
    if (stale.length === 0) return { objects, find, errors: [...errors], isRootBroken: 'errors' in builds[0]! };
    // The others wait, since one of these may make their variables.
    const ready = stale.filter((each) => variableSources(each, find).every(Boolean));
    await Promise.all(
      (ready.length > 0 ? ready : stale).map(async (each) => {
        const times = (done.get(identity(each))?.times ?? 0) + 1;
        done.set(identity(each), { inputs: inputsOf(each), build: await revision.build(each, find), times });
      }),
    );
  }
}

function reachedFrom(root: KubeObject, buildOf: (kustomization: KubeObject) => Build | undefined) {
  const reached = new Map([[identity(root), { kustomization: root, above: [] as string[] }]]);
  const [builds, objects] = [[] as Build[], [] as KubeObject[]];
  for (const { kustomization, above } of reached.values()) {
    const [build, folder] = [buildOf(kustomization), `${sourceRefAt(kustomization).name}:${folderOf(kustomization)}`];
    if (above.filter((each) => each === folder).length > MOST_REPEATS)
      throw new InputError(
        `${folderOf(kustomization)}: its Kustomizations make each other without end, under ever new names`,
      );
    if (build) builds.push(build);
    // With a kubeConfig, the objects go to another cluster.
    if (!build || !('objects' in build) || at(kustomization, 'spec', 'kubeConfig')) continue;
    objects.push(...build.objects);
    for (const each of build.objects.filter(isKustomization))
      if (!reached.has(identity(each))) reached.set(identity(each), { kustomization: each, above: [...above, folder] });
  }
  const kustomizations = [...reached.values()].map(({ kustomization }) => kustomization);
  return { kustomizations, builds, objects: [...byIdentity(objects).values()] };
}

export function finderAmong(objects: KubeObject[]): FindObject {
  const own = objects.filter(({ apiVersion }) => /^[^.]*$|\.(k8s|fluxcd|controlplane)\.io\//.test(apiVersion));
  const byName = new Map(
    own.map((each) => [`${each.kind}/${each.metadata.namespace ?? ''}/${each.metadata.name}`, each]),
  );
  return (kind, namespace, name) => byName.get(`${kind}/${namespace ?? ''}/${name}`);
}
