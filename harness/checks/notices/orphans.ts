import type { KubeObject } from '../../../fakes/values/json.ts';
import { isAssumed } from '../../../fakes/values/unknown.ts';
import { deployedSecrets, fluxReleases, renderedIn } from '../../objects/helm-releases.ts';
import { byIdentity } from '../../objects/reference.ts';
import { cached } from '../../system/cached.ts';
import type { Check, Observation } from '../check.ts';

export const orphans: Check = {
  type: 'orphan',
  severity: 'notice',
  title: 'Orphans',
  label: 'Orphan',
  summary: 'No release manages an object any more, or no workload mounts a claim any more.',
  isGrouped: true,
  showsCause: true,
  isProminent: true,
  run: ({ whole }) => unmanaged(whole.before, whole.after),
};

function unmanaged(before: KubeObject[], after: KubeObject[]): Observation[] {
  // An operator may make a Secret in place of one that helm has pruned.
  const live = byIdentity(after.filter((each) => !each.metadata.deletionTimestamp && !isAssumed(each)));
  const [old, now] = [deployedSecrets(before), deployedSecrets(after)];
  const [wasFlux, isFlux] = [fluxReleases(before), fluxReleases(after)];
  const isChanged = (release: string) => old.get(release)?.metadata.uid !== now.get(release)?.metadata.uid;
  // If helm has written the release since, it is helm's now.
  const isAbandoned = (release: string) => wasFlux.has(release) && !isFlux.has(release) && !isChanged(release);
  const objectsOf = (secret: KubeObject | undefined) => renderedIn(secret, live).map(({ object }) => object);
  const managed = new Map<string, Set<KubeObject>>();
  const managedBy = (release: string) =>
    cached(managed, release, () => new Set(isAbandoned(release) ? [] : objectsOf(now.get(release))));
  const dropped = [...old]
    .filter(([release]) => isChanged(release) || isAbandoned(release))
    .map(([release, secret]) => ({
      release,
      objects: objectsOf(secret).filter((each) => !managedBy(release).has(each)),
    }))
    .filter(({ objects }) => objects.length > 0);
  // Parsing manifests is slow, so those of the other releases are read only if one may have adopted something.
  const adopted = new Set(dropped.length > 0 ? [...now.keys()].flatMap((release) => [...managedBy(release)]) : []);

  return dropped.flatMap(({ release, objects }) => {
    const why = !now.has(release)
      ? 'its release is gone'
      : isAbandoned(release)
        ? 'its HelmRelease is gone, and it was not uninstalled'
        : 'kept, though its chart no longer has it';
    const [message, background] = [`${why}: no release manages it`, `was in the release ${release}`];
    return objects
      .filter((object) => !adopted.has(object))
      .map((object) => ({ message, objects: [object], background }));
  });
}
