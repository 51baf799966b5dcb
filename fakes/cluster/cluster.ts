import type {
  Address,
  Api,
  DeleteOptions,
  ListOptions,
  PatchType,
  ResourceType,
  WriteOptions,
  Written,
} from './api.ts';
import { NotModelled } from './errors.ts';
import { fieldMatcher } from './field-selector.ts';
import { applyPatch } from './patch/apply-patch.ts';
import { withDefaults, withValue } from './paths.ts';
import { alreadyExists, notFound } from './refusals.ts';
import { labelMatcher } from './selectors.ts';
import { Store } from './store.ts';
import { CRDS, NAMESPACES } from './types/built-in.ts';
import { HELM_RELEASE_CRD, impliedCrd } from './types/implied.ts';
import { Registry } from './types/registry.ts';
import { equal, type Json, type JsonObject, type KubeObject } from './value.ts';

export class Cluster implements Api {
  readonly types = new Registry();
  readonly #store = new Store();
  readonly #now: () => number;
  #revision = 0;

  constructor(seed: KubeObject[], now: () => number) {
    this.#now = now;
    this.types.define(HELM_RELEASE_CRD);
    for (const object of seed) if (object.kind === CRDS.kind) this.types.define(object);
    for (const object of seed) {
      if (!this.types.forKind(object.apiVersion, object.kind)) this.types.define(impliedCrd(object));
      const type = this.types.forKind(object.apiVersion, object.kind)!;
      const namespace = type.namespaced ? (object.metadata.namespace ?? 'default') : undefined;
      this.#store.put(type, this.#born(object, namespace));
      if (namespace && !this.#store.get(NAMESPACES, undefined, namespace))
        this.#store.put(NAMESPACES, this.#born({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }));
    }
  }

  objects(): KubeObject[] {
    return this.#store.all();
  }

  get({ type, namespace, name }: Address): KubeObject {
    const object = this.#store.get(type, type.namespaced ? namespace : undefined, name);
    if (!object) throw notFound(type, name);
    return object;
  }

  list(type: ResourceType, { namespace, labelSelector = '', fieldSelector = '' }: ListOptions = {}): KubeObject[] {
    const [labels, fields] = [labelMatcher(labelSelector), fieldMatcher(type, fieldSelector)];
    return this.#store
      .list(type, type.namespaced ? namespace : undefined)
      .filter((object) => labels(object.metadata.labels) && fields(object));
  }

  create(type: ResourceType, namespace: string | undefined, body: JsonObject, options: WriteOptions = {}): Written {
    const object = this.#born(body as KubeObject, type.namespaced ? namespace : undefined);
    const { name } = object.metadata;
    if (this.#store.get(type, object.metadata.namespace, name)) throw alreadyExists(type, name, false);
    if (!options.dryRun) this.#store.put(type, object);
    return { object, warnings: [] };
  }

  update(address: Address, body: JsonObject, options: WriteOptions = {}): Written {
    const old = this.get(address);
    if (equal(old, body)) return { object: old, warnings: [] };
    const object = withValue(body as KubeObject, 'metadata.resourceVersion', String(++this.#revision));
    if (!options.dryRun) this.#store.put(address.type, object);
    return { object, warnings: [] };
  }

  patch(address: Address, patchType: PatchType, body: Json, options: WriteOptions = {}): Written {
    if (patchType === 'apply') throw new NotModelled('server-side apply');
    return this.update(address, applyPatch(address.type, this.get(address), patchType, body), options);
  }

  delete(address: Address, options: DeleteOptions = {}): KubeObject {
    const object = this.get(address);
    if (!options.dryRun) this.#store.remove(address.type, object);
    return object;
  }

  #born(object: KubeObject, namespace?: string): KubeObject {
    return withDefaults(object, {
      'metadata.namespace': namespace,
      'metadata.uid': `00000000-0000-4000-8000-${String(++this.#revision).padStart(12, '0')}`,
      'metadata.resourceVersion': String(this.#revision),
      'metadata.creationTimestamp': new Date(this.#now()).toISOString().replace(/\.\d+/, ''),
    });
  }
}
