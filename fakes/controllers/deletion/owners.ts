import { find, type ResourceType, splitApiVersion, typeName } from '../../cluster/api.ts';
import { CRDS } from '../../cluster/types/built-in.ts';
import { crdOf } from '../../cluster/types/crd.ts';
import { isImplied } from '../../cluster/types/implied.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { isHeldBy, ownerReferencesOf } from '../../values/object-metadata.ts';
import { textAt } from '../../values/paths.ts';
import { type ControllerContext, reread } from '../controller.ts';

export const FOREGROUND = 'foregroundDeletion';
export const ORPHAN = 'orphan';

/** What an owner reference leads to. */
export interface Owner {
  reference: JsonObject;
  /**
   * `waiting`: it is being deleted in the foreground. `unknown`: the state lacks its type, so it may well exist.
   * `unresolvable`: the reference cannot be looked up, which stops all collection of the dependent.
   */
  state: 'present' | 'waiting' | 'gone' | 'unknown' | 'unresolvable';
  /** As it was last seen. */
  object?: KubeObject;
}

export function blocks(dependent: KubeObject, { metadata }: KubeObject): boolean {
  return ownerReferencesOf(dependent).some(({ uid, blockOwnerDeletion }) => uid === metadata.uid && blockOwnerDeletion);
}

/** Looks owners up as the collector does: by type and name in the dependent's namespace, and only then by uid. */
export class Owners {
  /** By `instanceKey`: those that were deleted in the foreground. The real collector does not forget it when they stop waiting. */
  readonly everWaited = new Set<string>();
  readonly #context: ControllerContext;
  /** The owners that were seen to go, or to start waiting. That holds even if their type is unknown, or has gone too. */
  readonly #leaving = new Map<string, { owner: KubeObject; isGone: boolean }>();

  constructor(context: ControllerContext) {
    this.#context = context;
  }

  noteLeaving(owner: KubeObject, { isGone }: { isGone: boolean }): void {
    const { name, uid, namespace } = owner.metadata;
    this.#leaving.set(referenceKey({ kind: owner.kind, name, uid }, namespace), { owner, isGone });
  }

  /** Those of a dependent's owners that were seen to go or to start waiting. It makes no request, so a watch may ask. */
  leaving(dependent: KubeObject): KubeObject[] {
    return ownerReferencesOf(dependent).flatMap((each) => this.#noted(each, dependent.metadata.namespace)?.owner ?? []);
  }

  of(dependent: KubeObject): Owner[] {
    return ownerReferencesOf(dependent).map((reference) => ({
      reference,
      ...this.#lookUp(reference, dependent.metadata.namespace),
    }));
  }

  /** Leaves out those of a copy of the owner, which in a hand-written state may have the same uid. */
  dependentsOf(owner: KubeObject): KubeObject[] {
    const { uid, name, namespace } = owner.metadata;
    const isCopy = ({ metadata }: KubeObject) =>
      metadata.uid === uid && (metadata.name !== name || metadata.namespace !== namespace);
    return this.#context
      .dependentsOf(uid)
      .filter((dependent) => !this.of(dependent).some(({ object }) => object && isCopy(object)));
  }

  #lookUp(reference: JsonObject, home: string | undefined): Omit<Owner, 'reference'> {
    const context = this.#context;
    const [apiVersion, kind] = [textAt(reference, 'apiVersion'), textAt(reference, 'kind')];
    const [name, uid] = [textAt(reference, 'name'), textAt(reference, 'uid')];
    const noted = this.#noted(reference, home);
    const type = this.#typeOf(apiVersion, kind);
    if (noted?.isGone && (type || !context.addressOf(noted.owner))) return { state: 'gone', object: noted.owner };
    if (!type) return { state: this.#isUnserved(apiVersion, kind) ? 'unresolvable' : 'unknown' };
    if (type.namespaced && home === undefined) return { state: 'unresolvable' };

    const namespace = type.namespaced ? home : undefined;
    const object = reread(context, { apiVersion, kind, metadata: { namespace, name, uid } });
    if (object) return { state: isHeldBy(object, FOREGROUND) ? 'waiting' : 'present', object };
    const namesake = find(context.api, { type, namespace, name });
    const isSurelyGone = namesake ? !isImplied(namesake) : context.isKnown(typeName(type)) || context.byUid(uid);
    return { state: uid && isSurelyGone ? 'gone' : 'unknown' };
  }

  #noted(reference: JsonObject, home: string | undefined) {
    return this.#leaving.get(referenceKey(reference, home)) ?? this.#leaving.get(referenceKey(reference));
  }

  /** A type whose CRD is not in the state may serve any version. */
  #typeOf(apiVersion: string, kind: string): ResourceType | undefined {
    const { api } = this.#context;
    const served = api.types.forKind(apiVersion, kind);
    if (served) return served;
    const type = this.#context.addressOf({ apiVersion, kind, metadata: { name: '' } })?.type;
    const crd = crdOf(api, type);
    return crd && isImplied(crd) ? type : undefined;
  }

  #isUnserved(apiVersion: string, kind: string): boolean {
    const { group } = splitApiVersion(apiVersion);
    const context = this.#context;
    return (
      context.isKnown(typeName(CRDS)) ||
      context.api.types.all().some((type) => type.group === group && type.kind === kind)
    );
  }
}

function referenceKey(reference: JsonObject, namespace = ''): string {
  return `${textAt(reference, 'uid')} ${textAt(reference, 'kind')}/${namespace}/${textAt(reference, 'name')}`;
}
