import { equal, type KubeObject } from '../../fakes/values/json.ts';
import { ownerReferencesOf } from '../../fakes/values/object-metadata.ts';
import { numberAt, valueAt } from '../../fakes/values/paths.ts';
import { isPartOfWorkload } from '../backends/fake/bookkeeping.ts';
import { identity, namesObject, objectMatcher, objectName, type Reference } from '../objects/reference.ts';
import { historyOf, keyOf } from '../timeline/deleted-objects.ts';
import { type Fate, missedDeletions, postponedDeletions } from '../timeline/missed-deletions.ts';
import { type Evidence, type Failure, inconclusive } from './failure.ts';

export const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'];

/** An error if a checked object would not stay as it is on a real cluster. `paths` are the checked fields. */
export function checkDecided(
  isMeant: (object: KubeObject) => boolean,
  evidence: Evidence,
  paths: string[] = [],
): Failure[] {
  const failures = checkControllersRan(isMeant, evidence, paths);
  return failures.length > 0 ? failures : checkNotPostponed(isMeant, evidence);
}

/** An error if controllers that did not run would have deleted or changed a checked object. */
function checkControllersRan(
  isMeant: (object: KubeObject) => boolean,
  evidence: Evidence,
  paths: string[] = [],
): Failure[] {
  const fates = [...missedDeletions(evidence.attempt, evidence.earlier), ...undecidedRollouts(evidence, paths)];
  return fates
    .filter(({ object }) => isMeant(object))
    .slice(0, 1)
    .map(undecided);
}

/** An error if a checked object stays only while its deleted owner is held, unless the expectation says that it is held. */
function checkNotPostponed(isMeant: (object: KubeObject) => boolean, evidence: Evidence): Failure[] {
  const { attempt, earlier, expectation } = evidence;
  const fates = postponedDeletions(attempt, earlier).filter(({ object }) => isMeant(object));
  if (fates.length === 0) return [];
  const terminating = Object.entries(expectation?.objects ?? {}).filter(([, check]) => check === 'terminating');
  const isKnown = objectMatcher(
    terminating.map(([name]) => name),
    attempt.types,
  );
  const fate = fates.find(({ origin }) => !(origin && isKnown(origin)));
  if (fate === undefined) return [];
  const message =
    `${objectName(fate.object)} ${fate.why} and is still terminating, so it stays only until that is gone: ` +
    'take the finalizer off with a reaction, or also check in `objects` that the deleted object is `terminating`';
  return [inconclusive([], message)];
}

/** An error if a check needs a deleted pod to stay away, but its workload would replace it. Only a StatefulSet reuses the name. */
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
    const [owner] = ownerReferencesOf(object).flatMap(({ uid }) => owners.get(uid as string) ?? []);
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
  return inconclusive([], message);
}

/** The pods of each workload that was scaled or given a new template, and the workload too if `paths` read its status. */
function undecidedRollouts({ attempt, earlier }: Evidence, paths: string[]): Fate[] {
  if (attempt.controllers.includes('workloads')) return [];
  const { after } = attempt.whole;
  const workloads = (objects: KubeObject[]) => objects.filter(({ kind }) => WORKLOADS.includes(kind));
  const formers = new Map(workloads((earlier[0] ?? attempt).whole.before).map((each) => [keyOf(each), each]));
  const partsOf = (owner: KubeObject): KubeObject[] =>
    after
      .filter((part) => isPartOfWorkload(part) && part.kind !== owner.kind)
      .filter((part) => ownerReferencesOf(part).some(({ uid }) => uid === owner.metadata.uid))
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
