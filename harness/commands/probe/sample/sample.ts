import { isCrd } from '../../../../fakes/cluster/types/seed.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import { identity } from '../../../objects/reference.ts';
import { digest } from '../../../../fakes/values/digest.ts';
import { distinct, groupBy } from '../../../../fakes/values/groups.ts';
import { CleanRun, DoesNotWork } from '../clean-run/clean-run.ts';
import { Inconclusive } from '../experiments/experiment.ts';
import { type Role, rolesIn } from './roles.ts';
import { withoutObjects } from '../../../state/edit.ts';
import type { Subject } from '../clean-run/subject.ts';

/** A group of objects that are treated alike is thinned out when it is larger than this. */
const FEW = 6;

/** A state with only a few of each sort of object, so that probing a fleet costs little more than probing those. */
export interface Sample {
  clean: CleanRun;
  /** Of the objects in the sample. */
  roles: Map<string, Role>;
  /** Of those in the whole state, the sample's first. */
  allRoles: Role[];
  /** The same for states with the same mix of objects, which a probe of the whole run need not both try. */
  mix: string;
  /** The clean run on the sample and some more objects of the whole state. */
  including(objects: KubeObject[]): Promise<CleanRun>;
}

export async function sampleOf(subject: Subject): Promise<Sample> {
  const whole = await CleanRun.once(subject);
  const allRoles = [...rolesIn(whole).values()];
  const few = new Set(groupBy(allRoles, ({ treatment }) => treatment).flatMap(representatives));
  const clean = (await smallRun(whole, allRoles, few)) ?? (await whole.masked());
  const roles = rolesIn(clean);
  const isInside = ({ object }: Role) => roles.has(identity(object));
  const widened = new Map<string, Promise<CleanRun>>();
  return {
    clean,
    roles,
    allRoles: [...allRoles.filter(isInside), ...allRoles.filter((role) => !isInside(role))],
    mix: digest([...new Set(allRoles.flatMap(({ isRead, likeness }) => (isRead ? [likeness] : [])))].sort().join()),
    including(objects) {
      const more = objects.filter((object) => !roles.has(identity(object)));
      if (more.length === 0) return Promise.resolve(clean);
      const key = more.map(identity).join();
      const run = widened.get(key) ?? CleanRun.of({ ...clean.subject, state: [...clean.state, ...more] });
      widened.set(key, run);
      return run;
    },
  };
}

/** The clean run on a state, unless the script cannot do without what was left out of it. */
export async function cleanRunOn({ subject }: CleanRun, state: KubeObject[]): Promise<CleanRun | undefined> {
  try {
    return await CleanRun.of({ ...subject, state });
  } catch (error) {
    if (error instanceof DoesNotWork || error instanceof Inconclusive) return undefined;
    throw error;
  }
}

/** At least two, since a bug may need one release to go before another. */
function representatives(group: Role[]): KubeObject[] {
  const kept = group.length > FEW ? [...distinct(group, ({ likeness }) => likeness), ...group.slice(0, 2)] : group;
  return kept.map(({ object }) => object);
}

/** A sample is good if the script still treats some object in each of the ways that it did. */
async function smallRun(whole: CleanRun, roles: Role[], few: Set<KubeObject>): Promise<CleanRun | undefined> {
  const namespaces = new Set([...few].map(({ metadata }) => metadata.namespace));
  const isNeeded = (object: KubeObject) =>
    few.has(object) || isCrd(object) || (object.kind === 'Namespace' && namespaces.has(object.metadata.name));
  const isNearby = (object: KubeObject) =>
    isNeeded(object) || (object.kind !== 'Namespace' && namespaces.has(object.metadata.namespace));
  const isCompanion = (object: KubeObject) =>
    isNeeded(object) ||
    (isNearby(object) &&
      [...few].some(({ kind, metadata }) => kind !== object.kind && object.metadata.name.includes(metadata.name)));
  for (const isKept of [isNeeded, isCompanion, isNearby]) {
    const removed = whole.state.filter((object) => !isKept(object));
    const clean = removed.length > 0 && (await cleanRunOn(whole, withoutObjects(whole.state, removed)));
    const seen = new Set(clean ? [...rolesIn(clean).values()].map(({ treatment }) => treatment) : []);
    if (clean && roles.every(({ treatment }) => seen.has(treatment))) return clean;
  }
  return undefined;
}
