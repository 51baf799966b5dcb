import { type Api, type DeleteOptions, find } from '../../cluster/api.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { textsAt } from '../../values/paths.ts';
import type { Cause, ControllerContext } from '../controller.ts';

export const FIELD_MANAGER = 'kube-controller-manager';

/** The object as it is now. Undefined if it is gone, or if another has taken its name. */
export function reread(context: ControllerContext, object: KubeObject): KubeObject | undefined {
  const { uid, namespace, name } = object.metadata;
  const address = context.addressOf(object);
  const indexed = context.byUid(uid);
  const isSame = indexed?.kind === object.kind && indexed.metadata.namespace === namespace;
  // Copies of an object in a hand-written state may share a uid.
  const found = address && (isSame && indexed.metadata.name === name ? indexed : find(context.api, address));
  return found?.metadata.uid === uid ? found : undefined;
}

export function remove(context: ControllerContext, object: KubeObject, cause: Cause, options: DeleteOptions): void {
  const address = context.addressOf(object);
  if (address) context.because(cause).delete(address, options);
}

export function patchMetadata(context: ControllerContext, api: Api, object: KubeObject, metadata: JsonObject): void {
  const address = context.addressOf(object);
  if (address) api.patch(address, 'merge', { metadata }, { fieldManager: FIELD_MANAGER });
}

export function hasFinalizer(object: KubeObject, finalizer: string): boolean {
  return textsAt(object, 'metadata.finalizers').includes(finalizer);
}

/** Whether an object is being deleted, and this finalizer holds it. */
export function isHeldBy(object: KubeObject, finalizer: string): boolean {
  return object.metadata.deletionTimestamp !== undefined && hasFinalizer(object, finalizer);
}

export function removeFinalizer(context: ControllerContext, object: KubeObject, finalizer: string): void {
  const rest = textsAt(object, 'metadata.finalizers').filter((name) => name !== finalizer);
  const api = context.because(whyDeleted(context, object));
  patchMetadata(context, api, object, { finalizers: rest.length > 0 ? rest : null });
}

export function whyDeleted(context: ControllerContext, object: KubeObject): Cause {
  return context.causeOf(object) ?? { step: 'already being deleted in the state' };
}
