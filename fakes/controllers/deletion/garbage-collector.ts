import type { DeleteOptions } from '../../cluster/api.ts';
import { equal, type JsonObject, type KubeObject } from '../../values/json.ts';
import { textAt } from '../../values/paths.ts';
import { type Cause, type Controller, type ControllerContext, nameOf } from '../controller.ts';
import { keyOf } from '../object-index.ts';
import { ownedBy, tooLate } from './causes.ts';
import { blocks, FOREGROUND, ORPHAN, Owners, referencesOf } from './owners.ts';
import { delayAfter } from './timing.ts';
import { hasFinalizer, isHeldBy, patchMetadata, remove, removeFinalizer, reread, whyDeleted } from './writes.ts';

/** Deletes objects whose owners are gone, and carries out foreground and orphaning deletions. */
export const garbageCollector: Controller = (context) => {
  const owners = new Owners(context);
  /** The dependents whose references a call changed when they had already lost all their owners, with one of those. */
  const doomed = new Map<string, KubeObject>();

  function work(seen: KubeObject): void {
    const object = reread(context, seen);
    if (!object) return;
    if (!object.metadata.deletionTimestamp) {
      const owner = doomed.get(keyOf(object));
      if (owner) remove(context, object, tooLate(context, owner), { propagation: ownPropagation(object) });
      else collect(context, owners, object);
    } else if (hasFinalizer(object, ORPHAN)) orphanDependents(context, owners, object);
    else if (hasFinalizer(object, FOREGROUND)) {
      const isBlocked = owners.dependentsOf(object).some((dependent) => blocks(dependent, object));
      if (!isBlocked) removeFinalizer(context, object, FOREGROUND);
    }
  }

  return ({ before, after }, origin) => {
    const wake = (object: KubeObject) => context.schedule(object, delayAfter(origin), () => work(object));
    const object = after ?? before;
    const starts = (finalizer: string) =>
      after && isHeldBy(after, finalizer) && !(before && isHeldBy(before, finalizer));

    if (!after || starts(FOREGROUND)) {
      const dependents = context.dependentsOf(object.metadata.uid);
      if (dependents.length > 0) owners.noteLeaving(object, { isGone: !after });
      dependents.forEach(wake);
    }
    if (starts(FOREGROUND)) owners.everWaited.add(keyOf(object));
    if (starts(FOREGROUND) || starts(ORPHAN)) wake(object);
    if (equal(referencesOf(before), referencesOf(after))) return;
    if (after) wake(after);
    const leaving = before ? owners.leaving(before) : [];
    const byUid = referencesOf(before).flatMap((reference) => context.byUid(textAt(reference, 'uid')) ?? []);
    for (const owner of [...leaving, ...byUid]) if (isHeldBy(owner, FOREGROUND)) wake(owner);
    // The real collector acts sooner than kubectl can start, so the delay here must not let a script win that race.
    const isLate = after && origin === 'call' && leaving.length === referencesOf(before).length;
    if (isLate && leaving[0]) doomed.set(keyOf(after), leaving[0]);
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
  if (dependents.some((dependent) => owners.everWaited.has(keyOf(dependent)))) {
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
