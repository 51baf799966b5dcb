import type { KubeObject } from '../../fakes/cluster/value.ts';
import { objectName } from '../attempt/reference.ts';

export const RELEASES = 'helmreleases.helm.toolkit.fluxcd.io';

export function isRelease({ kind }: { kind: string }): boolean {
  return kind === 'HelmRelease';
}

/** Finds the objects that a line names as `NAMESPACE/NAME`. Of several with one name, a release is the one meant. */
export function mentionFinder(objects: KubeObject[]): (line: string) => string[] {
  const releasesLast = objects.toSorted((a, b) => Number(isRelease(a)) - Number(isRelease(b)));
  const byPlace = new Map(
    releasesLast.map((object) => [`${object.metadata.namespace}/${object.metadata.name}`, object]),
  );
  return (line) => {
    const places = line.matchAll(/(?<![a-z0-9-])(?=([a-z0-9-]+\/[a-z0-9.-]*[a-z0-9]))/g);
    return [...new Set([...places].flatMap(([, place = '']) => byPlace.get(place) ?? []))].map(objectName);
  };
}
