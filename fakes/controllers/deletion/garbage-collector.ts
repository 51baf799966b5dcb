import type { DeleteOptions } from '../../cluster/api.ts';
import { equal, type JsonObject, type KubeObject } from '../../values/json.ts';
import { textAt } from '../../values/paths.ts';
import { type Cause, type Controller, type ControllerContext, nameOf } from '../controller.ts';
import { blocks, FOREGROUND, ORPHAN, type Owner, Owners, referencesOf } from './owners.ts';
import { delayAfter } from './timing.ts';
import { hasFinalizer, isHeldBy, patchMetadata, remove, removeFinalizer, reread, whyDeleted } from './writes.ts';

/** Deletes objects whose owners are gone, and carries out foreground and orphaning deletions. */
export const garbageCollector: Controller = (context) => {
  const owners = new Owners(context);
  /** By uid: the owners that wait for their dependents to go. */
  const waiting = new Map<string | undefined, KubeObject[]>();

  function work(seen: KubeObject): void {
    const object = reread(context, seen);
    if (!object) return;
    if (!object.metadata.deletionTimestamp) collect(context, owners, object);
    else if (hasFinalizer(object, ORPHAN)) orphanDependents(context, owners, object);
    else if (hasFinalizer(object, FOREGROUND)) {
      const isBlocked = owners.dependentsOf(object).some((dependent) => blocks(dependent, object));
      if (!isBlocked) removeFinalizer(context, object, FOREGROUND);
    }
  }

  return ({ before, after }, origin) => {
    const wake = (object: KubeObject) => context.schedule(object, delayAfter(origin), () => work(object));
    const { uid } = (after ?? before).metadata;
    const starts = (finalizer: string) =>
      after && isHeldBy(after, finalizer) && !(before && isHeldBy(before, finalizer));

    if (!after || starts(FOREGROUND)) {
      const dependents = context.dependentsOf(uid);
      if (!after && dependents.length > 0) owners.noteRemoved(before);
      dependents.forEach(wake);
    }
    if (after && starts(FOREGROUND)) waiting.set(uid, [...(waiting.get(uid) ?? []), after]);
    if (after && (starts(FOREGROUND) || starts(ORPHAN))) wake(after);
    if (equal(referencesOf(before), referencesOf(after))) return;
    if (after) wake(after);
    for (const reference of referencesOf(before)) waiting.get(textAt(reference, 'uid'))?.forEach(wake);
  };
};

function collect(context: ControllerContext, owners: Owners, object: KubeObject): void {
  const all = owners.of(object);
  const lost = all.filter(({ state }) => state === 'gone' || state === 'waiting');
  // The deletion that came last is the one that took the object's last owner away.
  const last = lost.findLast((owner) => owner.object) ?? lost[0];
  if (!last || all.some(({ state }) => state === 'unresolvable')) return;
  const cause = ownedBy(context, last);
  if (lost.length < all.length) {
    const kept = referencesOf(object).filter(({ uid }) => !lost.some(({ reference }) => reference.uid === uid));
    return setReferences(context, object, kept, cause);
  }

  const dependents = owners.dependentsOf(object);
  if (dependents.length === 0 || !lost.some(({ state }) => state === 'waiting')) {
    return remove(context, object, cause, { propagation: ownPropagation(object) });
  }
  // A dependent that waits as well may close a circle, in which each would wait for the next for ever.
  if (dependents.some((dependent) => isHeldBy(dependent, FOREGROUND))) {
    const unblocked = referencesOf(object).map((reference) =>
      reference.blockOwnerDeletion ? { ...reference, blockOwnerDeletion: false } : reference,
    );
    setReferences(context, object, unblocked, cause);
  }
  remove(context, object, cause, { propagation: 'Foreground' });
}

function orphanDependents(context: ControllerContext, owners: Owners, owner: KubeObject): void {
  const cause = { step: `orphaned by ${nameOf(owner)}`, because: whyDeleted(context, owner) };
  for (const dependent of owners.dependentsOf(owner)) {
    const others = referencesOf(dependent).filter(({ uid }) => uid !== owner.metadata.uid);
    setReferences(context, dependent, others, cause);
  }
  removeFinalizer(context, owner, ORPHAN);
}

function setReferences(context: ControllerContext, object: KubeObject, references: JsonObject[], cause: Cause): void {
  patchMetadata(context, context.because(cause), object, { ownerReferences: references[0] ? references : null });
}

function ownPropagation(object: KubeObject): DeleteOptions['propagation'] {
  if (hasFinalizer(object, ORPHAN)) return 'Orphan';
  return hasFinalizer(object, FOREGROUND) ? 'Foreground' : 'Background';
}

function ownedBy(context: ControllerContext, { reference, object }: Owner): Cause {
  if (!object) {
    const name = `${textAt(reference, 'kind')} ${textAt(reference, 'name')}`;
    return {
      step: `owned by ${name} with uid ${textAt(reference, 'uid')}, which does not exist`,
      mend: 'an owner reference needs the present uid of an owner in the same namespace, or of a cluster-scoped one',
    };
  }
  const because = whyDeleted(context, object);
  return { step: `owned by ${nameOf(object)}`, because, mend: mendFor(nameOf(object), because) };
}

/** Only the first link of a cascade has a mend: that one saves all the others. */
function mendFor(owner: string, cause: Cause): string | undefined {
  const hasMend = (each: Cause | undefined): boolean => each !== undefined && (!!each.mend || hasMend(each.because));
  if (hasMend(cause)) return undefined;
  return /^deleted by (kubectl|helm) (.* )?(delete|uninstall|replace) /.test(cause.step)
    ? `delete ${owner} with --cascade=orphan to keep what it owns`
    : `first remove the owner references to ${owner} from what must stay`;
}
