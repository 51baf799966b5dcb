import { NAMESPACES } from '../../cluster/types/built-in.ts';
import type { KubeObject } from '../../values/json.ts';
import { textsAt, withValue } from '../../values/paths.ts';
import { type Controller, type ControllerContext, isCore, nameOf } from '../controller.ts';
import { namespaceConditions } from './namespace-conditions.ts';
import { delayAfter } from './timing.ts';
import { FIELD_MANAGER, remove, reread, whyDeleted } from './writes.ts';

export const NAMESPACE_FINALIZER = 'kubernetes';

/** Empties a deleted namespace, and lets it go once nothing is left in it. */
export const namespaceCleanUp: Controller = (context) => {
  const terminating = new Map<string | undefined, KubeObject>();

  return ({ before, after }, origin) => {
    const object = after ?? before;
    const isNamespace = isCore(object, 'Namespace');
    const name = isNamespace ? object.metadata.name : object.metadata.namespace;
    if (isNamespace && after?.metadata.deletionTimestamp) terminating.set(name, after);
    else if (isNamespace) terminating.delete(name);
    const namespace = terminating.get(name);
    if (namespace) context.schedule(namespace, delayAfter(origin), () => cleanUp(context, namespace));
  };
};

function cleanUp(context: ControllerContext, seen: KubeObject): void {
  const namespace = reread(context, seen);
  const finalizers = textsAt(namespace, 'spec.finalizers');
  if (!namespace || finalizers.length === 0) return;
  const { name } = namespace.metadata;
  const because = whyDeleted(context, namespace);
  const mend = `keep ${nameOf(namespace)}: neither --cascade=orphan nor helm's keep policy saves what is in it`;
  const cause = { step: `in ${nameOf(namespace)}`, because, mend };

  /** Returns what is still there. */
  function empty(isMeant: (object: KubeObject) => boolean): KubeObject[] {
    const content = () => context.inNamespace(name).filter((object) => isMeant(object) && context.addressOf(object));
    for (const object of content()) remove(context, object, cause, { propagation: 'Background' });
    return content();
  }
  // Nothing else is deleted until the pods are gone, so that none runs without its network policy or its Secret.
  const pods = empty((object) => isCore(object, 'Pod'));
  const remaining = pods.length > 0 ? pods : empty(() => true);

  const address = { type: NAMESPACES, namespace: undefined, name };
  const status = { phase: 'Terminating', conditions: namespaceConditions(context, namespace, remaining) };
  const options = { fieldManager: FIELD_MANAGER, subresource: 'status' };
  const { object: updated } = context.api.patch(address, 'merge', { status }, options);
  if (remaining.length > 0 || !finalizers.includes(NAMESPACE_FINALIZER)) return;
  const others = finalizers.filter((finalizer) => finalizer !== NAMESPACE_FINALIZER);
  const finalized = withValue(updated, 'spec.finalizers', others);
  context.because(because).update(address, finalized, { ...options, subresource: 'finalize' });
}
