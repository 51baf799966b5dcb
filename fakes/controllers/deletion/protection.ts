import type { KubeObject } from '../../values/json.ts';
import { textsAt } from '../../values/paths.ts';
import type { ControllerContext, Origin } from '../controller.ts';
import { delayAfter } from './timing.ts';
import { hasFinalizer, isHeldBy, patchMetadata, removeFinalizer, reread } from './writes.ts';

/** Keeps a finalizer on objects, and takes it off a deleted one that is no longer in use. Returns what wakes it. */
export function protection(context: ControllerContext, finalizer: string, isInUse: (object: KubeObject) => boolean) {
  const isUnprotected = (object: KubeObject) => !object.metadata.deletionTimestamp && !hasFinalizer(object, finalizer);

  function work(object: KubeObject | undefined): void {
    if (object && isHeldBy(object, finalizer) && !isInUse(object)) removeFinalizer(context, object, finalizer);
    if (!object || !isUnprotected(object)) return;
    patchMetadata(context, context.api, object, { finalizers: [...textsAt(object, 'metadata.finalizers'), finalizer] });
  }

  return (object: KubeObject, origin: Origin): void => {
    if (!isHeldBy(object, finalizer) && !isUnprotected(object)) return;
    context.schedule(object, delayAfter(origin), () => work(reread(context, object)));
  };
}
