import { NotModelled } from '../values/errors.ts';
import { equal, type KubeObject } from '../values/json.ts';
import { finalizersOf, isHeldBy } from '../values/object-metadata.ts';
import { textAt, withValue } from '../values/paths.ts';
import { type ServerFacts, typeName } from './api.ts';
import { OwnObjects } from './own/own-objects.ts';
import { CRD_CLEANUP, isFinalized, markDeleted } from './request/deletion.ts';
import { isWaiting, withConditions } from './rules/extensions/crd-names.ts';
import { timestamp } from './schema/scalars.ts';
import { type Seeded, seedState } from './seed.ts';
import type { Store } from './store.ts';
import { CRDS, NAMESPACES } from './types/built-in.ts';
import { namesOf } from './types/crd.ts';
import { asDefined, HELM_RELEASE_CRD, isImplied } from './types/implied.ts';
import type { Registry } from './types/registry.ts';
import type { ServedType } from './types/served.ts';
import { asServed, asStored } from './versions/convert.ts';
import { checkReadable, isOutdated, withNextHistory, withoutHistory } from './versions/history.ts';

/** The stored objects, and the types that follow from them. */
export class State {
  readonly store: Store;
  readonly types: Registry;
  revision: number;
  readonly #implicit: Seeded['implicit'];
  readonly #own: OwnObjects;
  readonly #seedRevision: number;
  readonly #now: () => number;

  constructor(seed: KubeObject[], now: () => number, server: ServerFacts) {
    this.#now = now;
    const seeded = seedState(seed, timestamp(now()), server);
    this.store = seeded.store;
    this.types = seeded.types;
    this.#implicit = seeded.implicit;
    this.#seedRevision = this.revision = seeded.revision;
    this.#own = new OwnObjects(this.types, timestamp(now()));
  }

  objects(): KubeObject[] {
    // An implied type outlives its last object, and then only its CRD can say that it exists.
    const needed = (object: KubeObject) =>
      isImplied(object) && !this.#isBuiltIn(object) && this.store.isEmpty(namesOf(object));
    return this.store.all().filter((object) => !this.#implicit.has(object) || needed(object));
  }

  get(type: ServedType, namespace: string | undefined, name: string): KubeObject | undefined {
    const home = type.namespaced ? (namespace ?? 'default') : undefined;
    const object = this.store.get(type, home, name) ?? this.#own.get(type, home, name);
    return object && this.#present(type, object);
  }

  /** With a `label`, it may leave out objects whose label `name` is another. */
  list(type: ServedType, namespace: string | undefined, label?: string): KubeObject[] {
    if (type.group === 'events.k8s.io' && !this.store.isEmpty({ group: '', plural: 'events' })) {
      throw new NotModelled('reading core events through events.k8s.io');
    }
    const scope = type.namespaced ? namespace : undefined;
    const objects =
      scope && label && !type.custom ? this.store.listLabelled(type, scope, label) : this.store.list(type, scope);
    const isListed = (crd: KubeObject) => !this.#isBuiltIn(crd) || !this.store.isEmpty(namesOf(crd));
    return (type === CRDS ? objects.filter(isListed) : objects).map((object) => this.#present(type, object));
  }

  /** The server's own objects that no stored one stands in for. */
  listOwn(type: ServedType, namespace: string | undefined): KubeObject[] {
    return this.#own
      .list(type)
      .filter(({ metadata }) => !type.namespaced || !namespace || metadata.namespace === namespace)
      .filter(({ metadata }) => !this.store.get(type, metadata.namespace, metadata.name));
  }

  isSeed({ metadata }: KubeObject): boolean {
    return !(Number(metadata.resourceVersion) > this.#seedRevision);
  }

  /** Whether writing an object back as it was read would still change what is stored, or remove it. */
  isStale(type: ServedType, read: KubeObject): boolean {
    const stored = this.store.get(type, read.metadata.namespace, read.metadata.name);
    if (!type.custom || !stored) return type === NAMESPACES && isFinalized(type, read, stored);
    return isOutdated(this.#crdOf(type), stored) || !equal(asStored(this.types, type, read, stored), stored);
  }

  /** What a read would show of an object, were it stored. */
  preview(type: ServedType, object: KubeObject): KubeObject {
    return type.storage ? asServed(this.types, type, asStored(this.types, type, object)) : object;
  }

  /** Stores an object under a new resourceVersion, or removes it when nothing holds up its deletion any more. */
  save(type: ServedType, next: KubeObject): KubeObject {
    const old = this.store.get(type, next.metadata.namespace, next.metadata.name);
    if (isFinalized(type, next, old)) {
      this.revision++;
      this.store.remove(type, next);
      this.#own.remove(type, next);
      if (type === CRDS) this.#forget(next);
      else if (type.custom) this.#finishCleanup(this.#crdOf(type));
      return next;
    }
    const object = withValue(next, 'metadata.resourceVersion', String(++this.revision));
    if (type === CRDS) return this.#define(old ? asDefined(object) : object, old);
    this.store.put(type, asStored(this.types, type, object, old));
    return this.preview(type, object);
  }

  #define(crd: KubeObject, old: KubeObject | undefined): KubeObject {
    // The storage version of a CRD that was made up was only a guess.
    this.store.put(CRDS, old && !isImplied(old) ? withNextHistory(crd, old, this.revision) : crd);
    if (!isWaiting(crd) && (!old || isWaiting(old) || !equal(crd.spec, old.spec))) this.types.define(crd);
    if (old && textAt(old, 'spec.scope') !== textAt(crd, 'spec.scope')) this.#rehome(crd);
    if (crd.metadata.deletionTimestamp) this.#cleanUp(crd);
    return crd;
  }

  /** Only a CRD that was made up can get another scope. Its objects then move to where the real one has them. */
  #rehome(crd: KubeObject): void {
    const isNamespaced = textAt(crd, 'spec.scope') === 'Namespaced';
    for (const object of this.store.list(namesOf(crd))) {
      const home = object.metadata.annotations?.['meta.helm.sh/release-namespace'] ?? 'default';
      this.store.move(namesOf(crd), object, withValue(object, 'metadata.namespace', isNamespaced ? home : undefined));
    }
  }

  /** A CRD that waited for this one's names gets them. */
  #forget(crd: KubeObject): void {
    this.types.forget(crd);
    for (const waiting of this.store.list(CRDS).filter(isWaiting)) {
      const next = withConditions(waiting, { store: this.store, time: timestamp(this.#now()) });
      if (!isWaiting(next)) this.save(CRDS, next);
    }
  }

  /** The API server itself deletes the objects of a CRD that is deleted, and then removes the CRD. */
  #cleanUp(crd: KubeObject): void {
    const type = { ...CRDS, ...namesOf(crd), custom: true };
    for (const object of this.store.list(type)) {
      if (!object.metadata.deletionTimestamp) this.save(type, markDeleted(type, object, {}, this.#now()));
    }
    this.#finishCleanup(this.store.get(CRDS, undefined, crd.metadata.name));
  }

  #finishCleanup(crd: KubeObject | undefined): void {
    if (!crd || !isHeldBy(crd, CRD_CLEANUP) || !this.store.isEmpty(namesOf(crd))) return;
    const others = finalizersOf(crd).filter((name) => name !== CRD_CLEANUP);
    this.save(CRDS, withValue(crd, 'metadata.finalizers', others));
  }

  #present(type: ServedType, object: KubeObject): KubeObject {
    if (type === CRDS) return asServed(this.types, type, withoutHistory(object));
    if (type.custom) checkReadable(this.#crdOf(type), object);
    return asServed(this.types, type, object);
  }

  #crdOf(type: ServedType): KubeObject | undefined {
    return this.store.get(CRDS, undefined, typeName(type));
  }

  #isBuiltIn(crd: KubeObject): boolean {
    return this.#implicit.has(crd) && crd.metadata.name === HELM_RELEASE_CRD.metadata.name;
  }
}
