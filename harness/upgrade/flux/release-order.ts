import type { Api } from '../../../fakes/cluster/api.ts';
import {
  dependenciesOf,
  findRelease,
  FLUX_GROUP,
  placeOf,
  RELEASES,
} from '../../../fakes/controllers/flux/helm-release.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { cached } from '../../system/cached.ts';

/** Two releases or Kustomizations that touch one object, with nothing to say which of them Flux takes first. */
export interface Race {
  first: string;
  second: string;
  /** By `identity`. */
  object: string;
}

export function liveReleases(api: Api): KubeObject[] {
  const type = api.types.resolve(RELEASES);
  return type ? api.list(type).filter(({ metadata }) => !metadata.deletionTimestamp) : [];
}

/** Each release comes after its dependencies. Otherwise one whose chart holds others comes before them, or after them. */
export function inOrder(releases: KubeObject[], api: Api, isReversed = false, first = ''): KubeObject[] {
  const depths = new Map(releases.map((release) => [release, ancestorsOf(release, api).length]));
  const parentsFirst = releases.toSorted((a, b) => depths.get(a)! - depths.get(b)!);
  const left = new Map(releases.map((release) => [placeOf(release), release]));
  const visit = (place: string): KubeObject[] => {
    const release = left.get(place);
    return release && left.delete(place) ? [...dependenciesOf(release).flatMap(visit), release] : [];
  };
  return [first, ...(isReversed ? parentsFirst.reverse() : parentsFirst).map(placeOf)].flatMap(visit);
}

/** The release whose chart holds this one, the release that holds that one, and so on. */
export function ancestorsOf(release: KubeObject, api: Api): KubeObject[] {
  const line = new Map([[placeOf(release), release]]);
  for (const { metadata } of line.values()) {
    const [namespace, name] = ['namespace', 'name'].map((key) => metadata.labels?.[`${FLUX_GROUP}/${key}`]);
    const parent = name && !line.has(`${namespace}/${name}`) && findRelease(api, `${namespace}/${name}`);
    if (parent) line.set(placeOf(parent), parent);
  }
  return [...line.values()].slice(1);
}

/** Whether a release is another, or depends on it through any number of others. */
export function waitsFor(place: string, other: string, findAt: (place: string) => KubeObject | undefined): boolean {
  const all = new Set([place]);
  for (const each of all) {
    const release = findAt(each);
    for (const dependency of release ? dependenciesOf(release) : []) all.add(dependency);
  }
  return all.has(other);
}

/** Which releases wrote or read each object, in the order that they did. */
export class Touches {
  readonly #byObject = new Map<string, Map<string, boolean>>();

  add(place: string, object: string, isWrite: boolean): void {
    const releases = cached(this.#byObject, object, () => new Map<string, boolean>());
    releases.set(place, isWrite || releases.get(place) === true);
  }

  races(api: Api): Race[] {
    const findAt = (place: string) => findRelease(api, place);
    return [...this.#byObject].flatMap(([object, touched]) => {
      const order = [...touched.keys()];
      const writer = order.find((place) => touched.get(place));
      if (writer === undefined) return [];
      const rivals = order.filter((place) => !waitsFor(place, writer, findAt) && !waitsFor(writer, place, findAt));
      const at = order.indexOf(writer);
      const earlier = new Set(order.slice(0, at));
      return rivals.map((rival) =>
        earlier.has(rival) ? { first: rival, second: writer, object } : { first: writer, second: rival, object },
      );
    });
  }
}
