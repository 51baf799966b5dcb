import type { KubeObject } from '../../values/json.ts';
import { hasFinalizer, isHeldBy, isTerminating } from '../../values/object-metadata.ts';
import { type ControllerContext, type Origin, reread } from '../controller.ts';
import { Writer } from '../writer.ts';
import { cascadeDelay } from './timing.ts';

/** Keeps a finalizer on objects, and takes it off a deleted one that is no longer in use. Returns what wakes it. */
export function protection(context: ControllerContext, finalizer: string, isInUse: (object: KubeObject) => boolean) {
  const write = new Writer(context);
  const isUnprotected = (object: KubeObject) => !isTerminating(object) && !hasFinalizer(object, finalizer);

  function work(object: KubeObject | undefined): void {
    if (!object) return;
    if (isUnprotected(object)) write.addFinalizer(object, finalizer);
    else if (isHeldBy(object, finalizer) && !isInUse(object)) write.removeFinalizer(object, finalizer);
  }

  return (object: KubeObject, origin: Origin): void => {
    if (!isHeldBy(object, finalizer) && !isUnprotected(object)) return;
    context.schedule(object, cascadeDelay(origin), () => work(reread(context, object)));
  };
}
