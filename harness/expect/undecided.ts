import { CONTROLLER_GROUPS, type ControllerGroup } from '../../fakes/controllers/controller.ts';
import { equal, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import { numberAt, valueAt } from '../../fakes/values/paths.ts';
import { identity, namesObject, objectName, type Reference } from '../objects/reference.ts';
import { CONSEQUENCES, dropsClaims, isOrphaning, ordinalOf } from './consequences.ts';
import type { Evidence, Failure } from './failure.ts';
import { historyOf, keyOf, ownersOf } from './history.ts';

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'];
const WORKLOAD_PARTS = ['Pod', 'ReplicaSet', 'ControllerRevision'];

/** An object that is as it is only because a controller did not run. */
interface Fate {
  object: KubeObject;
  group: ControllerGroup;
  /** As in "Pod/shop/db-0 is owned by StatefulSet/shop/db, which was deleted". */
  why: string;
}

/** An error if a check is about an object whose fate lies with controllers that did not run. `paths` are the fields it reads. */
export function checkDecided(
  isMeant: (object: KubeObject) => boolean,
  evidence: Evidence,
  paths: string[] = [],
): Failure[] {
  const fates = [...undecidedDeletions(evidence), ...undecidedRollouts(evidence, paths)];
  return fates
    .filter(({ object }) => isMeant(object))
    .slice(0, 1)
    .map(undecided);
}

/** An error if a check counts on a pod staying away that its workload would make anew. Only a StatefulSet reuses the name. */
export function checkNotReplaced(reference: Reference, { attempt, earlier }: Evidence): Failure[] {
  if (attempt.controllers.includes('workloads') || reference.resource?.kind !== 'Pod') return [];
  const { after } = attempt.whole;
  const isOne = reference.name !== undefined && !reference.name.includes('*');
  const wouldReplace = (owner: KubeObject) =>
    (isOne ? owner.kind === 'StatefulSet' : WORKLOADS.includes(owner.kind)) &&
    numberAt(owner, 'spec.replicas') !== 0 &&
    !owner.metadata.deletionTimestamp;
  const owners = new Map(after.filter(wouldReplace).map((owner) => [owner.metadata.uid, owner]));
  const fates = historyOf([...earlier, attempt], after).deleted.flatMap(({ last: object }): Fate[] => {
    const [owner] = ownersOf(object).flatMap(({ uid }) => owners.get(uid as string) ?? []);
    const isBack = after.some((other) => identity(other) === identity(object) && keyOf(other) !== keyOf(object));
    if (owner === undefined || isBack || !namesObject(reference, object)) return [];
    return [{ object, group: 'workloads', why: `was deleted, but ${objectName(owner)} still wants it` }];
  });
  return fates.slice(0, 1).map(undecided);
}

function undecided({ object, group, why }: Fate): Failure {
  const message =
    `${objectName(object)} ${why}. What becomes of it is up to the ${group} controllers, which did not run: ` +
    'set `controllers: all`';
  return { path: [], message, isInconclusive: true };
}

export function isWorkloadPart(object: KubeObject): boolean {
  return WORKLOAD_PARTS.includes(object.kind) && ownersOf(object).some(({ controller }) => controller);
}

/** The objects that are still there, and that the controllers which were off would have deleted. */
function undecidedDeletions({ attempt, earlier }: Evidence): Fate[] {
  const { whole, controllers } = attempt;
  if (controllers.length === CONTROLLER_GROUPS.length) return [];
  const { firsts, deleted } = historyOf([...earlier, attempt], whole.after);
  const staying = new Set(whole.after.filter(({ metadata }) => !metadata.deletionTimestamp));
  const fates = new Map<KubeObject, Fate>();
  const uids = new Set([...firsts.values()].map(({ metadata }) => metadata.uid));
  const firstOf = (object: KubeObject) => firsts.get(keyOf(object)) ?? object;
  const doom = (object: KubeObject, group: ControllerGroup, why: string) => {
    staying.delete(object);
    fates.set(object, { object, group, why });
    deleted.push({ last: object, first: firstOf(object) });
  };
  // A state written by hand may give an owner a uid that no object has.
  const isOwner = (owner: JsonObject, { kind, metadata }: KubeObject, dependent: KubeObject) =>
    uids.has(owner.uid as string)
      ? owner.uid === metadata.uid
      : owner.kind === kind &&
        owner.name === metadata.name &&
        [undefined, dependent.metadata.namespace].includes(metadata.namespace);
  const dependents = [...staying].filter((object) => ownersOf(object).length > 0);
  const hasLivingOwner = (object: KubeObject) =>
    ownersOf(object).some((owner) => [...staying].some((each) => isOwner(owner, each, object)));

  if (!controllers.includes('workloads'))
    for (const { object, why } of scaledAway(whole.after, firstOf)) doom(object, 'workloads', why);
  // The list grows as it is read, since each deletion may lead to others.
  for (const each of deleted) {
    const root = fates.get(each.last);
    const cause = `${objectName(each.last)}, which ${root?.why ?? 'was deleted'}`;
    const isOwned = (object: KubeObject) =>
      ownersOf(object).some((owner) => isOwner(owner, each.last, object)) && !hasLivingOwner(object);
    if ((root ?? !controllers.includes('deletion')) && !isOrphaning(each.last))
      for (const object of dependents.filter((other) => staying.has(other) && isOwned(other)))
        doom(object, root?.group ?? 'deletion', `is owned by ${cause}`);
    for (const consequence of CONSEQUENCES.filter(({ group }) => root ?? !controllers.includes(group))) {
      const follows = consequence.of(each);
      for (const object of follows ? [...staying].filter((other) => follows(other, firstOf(other))) : [])
        doom(object, root?.group ?? consequence.group, `${consequence.relation} ${cause}`);
    }
  }
  return [...fates.values()];
}

/** The pods of each workload that was scaled or given a new template, and the workload too if `paths` read its status. */
function undecidedRollouts({ attempt, earlier }: Evidence, paths: string[]): Fate[] {
  if (attempt.controllers.includes('workloads')) return [];
  const { after } = attempt.whole;
  const workloads = (objects: KubeObject[]) => objects.filter(({ kind }) => WORKLOADS.includes(kind));
  const formers = new Map(workloads((earlier[0] ?? attempt).whole.before).map((each) => [keyOf(each), each]));
  const partsOf = (owner: KubeObject): KubeObject[] =>
    after
      .filter((part) => isWorkloadPart(part) && part.kind !== owner.kind)
      .filter((part) => ownersOf(part).some(({ uid }) => uid === owner.metadata.uid))
      .flatMap((part) => [part, ...(part.kind === 'ReplicaSet' ? partsOf(part) : [])]);
  return workloads(after).flatMap((workload): Fate[] => {
    const former = formers.get(keyOf(workload));
    const isSame = (path: string) => equal(valueAt(former, path), valueAt(workload, path));
    if (former === undefined || former === workload || ['spec.replicas', 'spec.template'].every(isSame)) return [];
    const why = 'was scaled or given a new template';
    const readsStatus = paths.some((path) => path.startsWith('$.status')) && isSame('status');
    return [
      ...(readsStatus ? [{ object: workload, why }] : []),
      ...partsOf(workload).map((object) => ({ object, why: `belongs to ${objectName(workload)}, which ${why}` })),
    ].map((fate) => ({ ...fate, group: 'workloads' }));
  });
}

/** The claims of the replicas that a StatefulSet no longer has, if its policy drops them. */
function scaledAway(objects: KubeObject[], firstOf: (object: KubeObject) => KubeObject): Omit<Fate, 'group'>[] {
  const replicas = (set: KubeObject) => numberAt(set, 'spec.replicas') ?? 1;
  return objects
    .filter((set) => dropsClaims(set, 'whenScaled') && replicas(set) < replicas(firstOf(set)))
    .flatMap((set) =>
      objects
        .filter((claim) => ordinalOf(claim, set) >= replicas(set) && ordinalOf(claim, set) < replicas(firstOf(set)))
        .map((object) => ({ object, why: `is a claim of ${objectName(set)}, which was scaled down` })),
    );
}
