import { isDeepStrictEqual } from 'node:util';
import type { ClusterView } from '../../../fakes/controllers/cluster-view.ts';
import { isRemote } from '../../../fakes/controllers/flux/helm-release.ts';
import { isReconciledByFlux } from '../../../fakes/controllers/flux/kustomize/kustomization.ts';
import { equal, type KubeObject } from '../../../fakes/values/json.ts';
import { objectAt, objectsAt, textAt } from '../../../fakes/values/paths.ts';
import type { FindObject } from '../../charts/repository.ts';
import type { Broken, Build, Built } from '../../fleet/revision.ts';
import { byIdentity, identity } from '../../objects/reference.ts';
import { STAND_IN } from '../../state/secrets/stand-ins.ts';
import { cached } from '../../system/cached.ts';
import { CannotTry } from '../outcome.ts';

/** A Kustomization as it was once the old fleet had come up. */
export interface FormerSync {
  kustomization: KubeObject;
  build: Build;
  /** By `identity`: what the server said of each object that it would not take. */
  refused: Map<string, string>;
}

const CHECK_BY_HAND = 'check that change by hand, and accept the doubt';
const OBJECTS = new WeakMap<Built, Map<string, KubeObject>>();

/** Whether the old revision has the very same object. */
export function hadObject(former: FormerSync | undefined, object: KubeObject): boolean {
  const build = former?.build;
  if (!build || !('objects' in build)) return false;
  return equal(cached(OBJECTS, build, () => byIdentity(build.objects)).get(identity(object)), object);
}

/** Why nobody can say what a Kustomization does to the cluster. With no `build`, it is deleted and prunes. */
export function whyUnknown(
  former: FormerSync | undefined,
  kustomization: KubeObject,
  build?: Build,
): CannotTry | undefined {
  const before = former?.build;
  const specs = [former?.kustomization, kustomization].map((each) => ({ ...objectAt(each, 'spec'), interval: null }));
  const [foreign, wasForeign] = [build, before].map((each) => each && 'foreign' in each && each.foreign);
  const isAsItWas = isDeepStrictEqual(build, before);
  if (foreign || wasForeign)
    return isAsItWas && equal(specs[0], specs[1])
      ? undefined
      : new CannotTry(
          `it changes, and its manifests are not in this repository but in ${foreign || wasForeign}`,
          CHECK_BY_HAND,
        );
  if (isAsItWas && build && 'errors' in build && build.hidesOthers)
    return new CannotTry(
      `it does not build, so the Kustomizations that it holds are unknown: ${build.errors[0]}`,
      'mend that error',
    );
  const isMissed = (each: KubeObject) =>
    isReconciledByFlux(each) && former?.refused.has(identity(each)) && hadObject(former, each);
  const missed = build && 'objects' in build && build.objects.find(isMissed);
  if (missed)
    return new CannotTry(
      `what it deploys is unknown, since the server refuses ${former!.refused.get(identity(missed))}`,
      'mend that error',
    );
  if (isAsItWas) return undefined;
  if (isRemote(kustomization)) return new CannotTry('it changes, and applies to another cluster', CHECK_BY_HAND);
  if (before && 'errors' in before)
    return new CannotTry(
      `it does not build at the base, so what it holds now is unknown: ${before.errors[0]}`,
      'give the last revision that Flux has applied with --base',
    );
  const [now = [], then = []] = [build, before].map((each) => (each && 'unfetched' in each ? each.unfetched : []));
  const [remote] = [...now.filter((each) => !then.includes(each)), ...then.filter((each) => !now.includes(each))];
  if (remote)
    return new CannotTry(
      `its remote resource ${remote} changes, and could not be fetched`,
      'rehearse where it can be fetched, without --offline',
    );
  const held = new Set(build && 'objects' in build ? build.objects.map(identity) : []);
  const [, error] = [...(former?.refused ?? [])].find(([id, error]) => !held.has(id) && STAND_IN.test(error)) ?? [];
  return error === undefined ? undefined : dependsOnUnknown(error);
}

export function dependsOnUnknown(error: string): CannotTry {
  return new CannotTry(
    `it depends on a value that the repository does not show: ${error}`,
    'give the Secret or the ConfigMap that holds the value with --state',
  );
}

/** A ConfigMap or Secret of variables that the cluster had is known to be absent once it is deleted, unless the fleet brings it back. */
export function withoutVariables(
  kustomization: KubeObject,
  live: FindObject,
  coming: FindObject,
  start: ClusterView,
): Broken | undefined {
  const { namespace } = kustomization.metadata;
  const errors = objectsAt(kustomization, 'spec.postBuild.substituteFrom').flatMap((source) => {
    const [kind, name] = [textAt(source, 'kind'), textAt(source, 'name')];
    const isGone = [live, coming].every((find) => !find(kind, namespace, name)) && start.get(kind, name, namespace);
    return isGone && source.optional !== true
      ? `its variables come from ${kind}/${namespace}/${name}, which is deleted`
      : [];
  });
  return errors.length > 0 ? { reason: 'BuildFailed', errors } : undefined;
}
