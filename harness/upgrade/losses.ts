import { namesOf } from '../../fakes/cluster/types/crd.ts';
import { isImplied } from '../../fakes/cluster/types/implied.ts';
import { isCrd } from '../../fakes/cluster/types/seed.ts';
import { type Cause, causeSteps, isCore, isDeletion } from '../../fakes/controllers/controller.ts';
import { BOUND_BY_CONTROLLER } from '../../fakes/controllers/volumes/match.ts';
import { distinct } from '../../fakes/values/groups.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { objectsAt, textAt } from '../../fakes/values/paths.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { commandLine } from '../attempt/calls/call.ts';
import { byIdentity, groupOf, identity } from '../objects/reference.ts';

const CLAIM = 'PersistentVolumeClaim';
const VOLUME = 'PersistentVolume';

/** Data that is deleted although no call named or selected it. */
export interface Loss {
  object: KubeObject;
  /** The steps from the object back to a call or a chart. Empty where the backend cannot tell. */
  cause: string[];
  mend?: string;
  /** The object that has its name now: itself while a finalizer holds it, or a new one. */
  survivor?: KubeObject;
  /** The name of a claim's volume, if that is still there. */
  retained?: string;
}

type Run = Pick<Attempt, 'whole' | 'effects'> & Partial<Pick<Attempt, 'calls'>>;

/** The claims, the volumes and the custom resources of a deleted CRD that a run lost. */
export function findLosses({ whole: { before, after }, effects, calls = [] }: Run): Loss[] {
  const causes = new Map<string, Cause | undefined>();
  const named = new Set<string>();
  const crds = effects
    .filter(isDeletion)
    .flatMap((effect) => effect.before ?? [])
    .filter(isCrd);
  for (const call of calls) {
    for (const object of call.accesses.flatMap(({ action, objects }) => (action === 'delete' ? objects : []))) {
      if (call.command === 'kubectl') named.add(identity(object));
      if (isCrd(object)) crds.push(object);
      causes.set(identity(object), { step: `deleted by ${commandLine(call)}` });
    }
  }
  for (const effect of effects.filter(isDeletion).reverse())
    causes.set(identity(effect.after ?? effect.before), effect.cause);
  const deletedKinds = new Map(crds.map((crd) => [definedKind(crd), crd]));
  const crdOf = (object: KubeObject) => deletedKinds.get(kindOf(object));
  const holdsData = (object: KubeObject) => isStorage(object) || crdOf(object);

  const now = byIdentity(after.filter(holdsData));
  const survivorOf = (object: KubeObject) => now.get(identity(object));
  const isDeleted = (object: KubeObject) => {
    if (!holdsData(object) || object.metadata.deletionTimestamp) return false;
    const { uid, deletionTimestamp } = survivorOf(object)?.metadata ?? {};
    return uid !== object.metadata.uid || deletionTimestamp !== undefined;
  };
  const gone = before.filter(isDeleted);
  // A script that makes one claim and deletes another has moved data. Otherwise a claim that it made is scratch space.
  const made = effects.flatMap((effect) => (effect.origin === 'call' && !effect.before && effect.after) || []);
  const moved = gone.some((object) => isCore(object, CLAIM)) ? made.filter((object) => isCore(object, CLAIM)) : [];
  const deleted = distinct([...gone, ...moved.filter(isDeleted)], identity);
  const volumeOf = (claim: KubeObject) => (isCore(claim, CLAIM) ? textAt(claim, 'spec.volumeName') : '');
  // A volume that goes with its claim is no second loss, unless another claim was meant to take it over.
  const released = new Set(deleted.map(volumeOf));
  const wanted = new Set([...now.values()].filter(({ metadata }) => !metadata.deletionTimestamp).map(volumeOf));
  const goesWithClaim = (object: KubeObject) =>
    isCore(object, VOLUME) && released.has(object.metadata.name) && !wanted.has(object.metadata.name);
  const isHandedOn = (claim: KubeObject) => {
    const newClaim = newClaimOf(now.get(`/${VOLUME}/${volumeOf(claim)}`), now);
    return newClaim !== undefined && (survivorOf(claim) ?? newClaim) === newClaim;
  };

  return deleted
    .filter((object) => !named.has(identity(object)) && !goesWithClaim(object) && !isHandedOn(object))
    .map((object) => {
      const crd = crdOf(object);
      const cause =
        causes.get(identity(object)) ??
        (crd && {
          step: `defined by CustomResourceDefinition/${crd.metadata.name}`,
          because: causes.get(identity(crd)),
        });
      const volume = now.get(`/${VOLUME}/${volumeOf(object)}`);
      const isRetained =
        textAt(volume, 'spec.persistentVolumeReclaimPolicy') === 'Retain' && !volume?.metadata.deletionTimestamp;
      const retained = isRetained ? volume?.metadata.name : undefined;
      return { object, cause: causeSteps(cause), mend: mendOf(cause), survivor: survivorOf(object), retained };
    });
}

/** Whether a run on this cluster could lose anything. A custom resource counts only if the state has its CRD. */
export function holdsAnyData(objects: KubeObject[]): boolean {
  const defined = new Set(objects.filter((each) => isCrd(each) && !isImplied(each)).map(definedKind));
  return objects.some(
    (object) => !object.metadata.deletionTimestamp && (isStorage(object) || defined.has(kindOf(object))),
  );
}

/** The claim that a volume was given to on purpose: one of the two named the other, and they are bound. */
function newClaimOf(volume: KubeObject | undefined, now: Map<string, KubeObject>): KubeObject | undefined {
  const field = (name: string) => textAt(volume, `spec.claimRef.${name}`);
  const claim = now.get(`/${CLAIM}/${field('namespace')}/${field('name')}`);
  if (!volume || !claim || claim.metadata.uid !== field('uid') || textAt(claim, 'status.phase') !== 'Bound')
    return undefined;
  const pair = [volume.metadata, claim.metadata];
  const isByChance = pair.every(({ annotations }) => annotations?.[BOUND_BY_CONTROLLER]);
  return isByChance || pair.some(({ deletionTimestamp }) => deletionTimestamp) ? undefined : claim;
}

function isStorage(object: KubeObject): boolean {
  return (isCore(object, CLAIM) && !isEphemeral(object)) || isCore(object, VOLUME);
}

function definedKind(crd: KubeObject): string {
  return `${namesOf(crd).group}/${namesOf(crd).kind}`;
}

function kindOf(object: KubeObject): string {
  return `${groupOf(object)}/${object.kind}`;
}

/** The mend nearest to the start of the chain saves the most. */
function mendOf(cause: Cause | undefined): string | undefined {
  return cause && (mendOf(cause.because) ?? cause.mend);
}

/** The claim of a pod's ephemeral volume is meant to go with the pod. A StatefulSet's claim ends in the pod's name. */
function isEphemeral({ metadata }: KubeObject): boolean {
  const owners = objectsAt(metadata, 'ownerReferences');
  return owners.some((owner) => owner.kind === 'Pod' && metadata.name.startsWith(`${textAt(owner, 'name')}-`));
}
