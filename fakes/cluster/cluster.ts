import { NotModelled } from '../values/errors.ts';
import { equal, type Json, type JsonObject, type KubeObject } from '../values/json.ts';
import { numberAt, textAt, withValue } from '../values/paths.ts';
import {
  type Address,
  type Api,
  type DeleteOptions,
  type ListOptions,
  type PatchType,
  type ResourceType,
  type ServerFacts,
  typeName,
  type WriteOptions,
  type Written,
} from './api.ts';
import { fieldMatcher } from './field-selector.ts';
import { generatedName, uidFrom } from './identity.ts';
import { serverSideApply } from './ownership/apply.ts';
import { withPresumedOwners } from './ownership/presume.ts';
import { trackUpdate } from './ownership/track.ts';
import { applyPatch, unsupportedPatchType } from './patch/apply-patch.ts';
import { alreadyExists, notFound, unclassified } from './refusals.ts';
import { readBody, type Reading } from './request/body.ts';
import { isFinalized, markDeleted } from './request/deletion.ts';
import { checkRequestSize } from './request/limits.ts';
import { bound, chargedBudget } from './request/pod-actions.ts';
import { checkDestination, checkName, checkPreconditions, servedType } from './request/preconditions.ts';
import { isUnchanged, prepareCreate, prepareUpdate } from './request/prepare.ts';
import { SCALE, scaled, scaleOf } from './request/scale.ts';
import { validate } from './request/validate.ts';
import { warningsAbout } from './request/warnings.ts';
import type { Write } from './request/write.ts';
import { rulesOf } from './rules/of-type.ts';
import { decode } from './schema/decode.ts';
import { schemaOf } from './schema/of-type.ts';
import { timestamp } from './schema/scalars.ts';
import { labelMatcher } from './selectors.ts';
import { State } from './state.ts';
import type { Change } from './store.ts';
import { BUDGETS } from './types/built-in.ts';
import type { Registry } from './types/registry.ts';
import type { ServedType } from './types/served.ts';

/** A write's options, and the patch that its body is the result of. An apply has tracked its own owners. */
type Request = WriteOptions & Pick<Reading, 'patch'>;

/** An API server without controllers, in memory. */
export class Cluster implements Api {
  readonly types: Registry;
  readonly #state: State;
  readonly #now: () => number;

  constructor(seed: KubeObject[], now: () => number, server: ServerFacts = {}) {
    this.#now = now;
    this.#state = new State(seed, now, server);
    this.types = this.#state.types;
  }

  /** What a new cluster must be seeded with to equal this one. */
  objects(): KubeObject[] {
    return this.#state.objects();
  }

  /** Tells a listener of every stored object, and from then on of every change. */
  watch(listener: (change: Change) => void): void {
    this.#state.store.onChange = listener;
    for (const after of this.#state.store.all()) listener({ after });
  }

  get({ type: asked, namespace, name }: Address, subresource?: string): KubeObject {
    const type = servedType(this.types, { type: asked, name }, 'get', subresource);
    const object = this.#state.get(type, namespace, name);
    if (!object) throw notFound(type, name);
    return subresource === 'scale' ? scaleOf(type, object) : object;
  }

  list(asked: ResourceType, options: ListOptions = {}): KubeObject[] {
    const { namespace, labelSelector = '', fieldSelector = '', own } = options;
    const type = servedType(this.types, { type: asked, name: '' }, 'list');
    const [labels, fields] = [labelMatcher(labelSelector), fieldMatcher(type, fieldSelector)];
    const stored = this.#state.list(type, namespace, /(?:^|,)name=([\w.-]+)(?:,|$)/.exec(labelSelector)?.[1]);
    const objects = own ? [...stored, ...this.#state.listOwn(type, namespace)] : stored;
    return objects.filter((object) => labels(object.metadata.labels) && fields(object));
  }

  create(asked: ResourceType, namespace: string | undefined, body: JsonObject, options: WriteOptions = {}): Written {
    const write = this.#write({ type: asked, name: '' }, 'create', options);
    if (!write.subresource) return this.#create(write, namespace, body, options);
    const address = { type: write.type, namespace, name: textAt(body, 'metadata.name') };
    return { object: this.#actOnPod(write, address, body, options), warnings: [] };
  }

  update(address: Address, body: JsonObject, options: WriteOptions = {}): Written {
    const write = this.#write(address, 'update', options);
    const { type, subresource } = write;
    checkName(body, address.name);
    if (options.isOwnStatus && subresource === 'status') return this.#saveStatus(type, this.get(address), body);
    if (rulesOf(type).createOnUpdate && !subresource && !this.#state.get(type, address.namespace, address.name)) {
      return this.#create(write, address.namespace, withValue(body, 'metadata.resourceVersion', undefined), options);
    }
    return this.#update(write, this.get(address), body, options);
  }

  patch(address: Address, patchType: PatchType, body: Json, options: WriteOptions = {}): Written {
    const write = this.#write(address, 'patch', options);
    const { type, subresource } = write;
    const request = { ...options, patch: { type: patchType, body } };
    checkRequestSize(body);
    if (patchType === 'strategic' && type.custom) throw unsupportedPatchType();
    if (patchType !== 'apply') {
      const old = this.get(address);
      const patched =
        subresource === 'scale'
          ? applyPatch(SCALE, scaleOf(type, old), patchType, body)
          : applyPatch(type, old, patchType, body);
      return this.#update(write, old, patched, request);
    }
    if (subresource === 'scale') throw new NotModelled('a server-side apply to the scale subresource');
    const old = subresource ? this.get(address) : this.#state.get(type, address.namespace, address.name);
    const applied = serverSideApply(write, old && this.#tracked(write, old), body, options);
    if (old) return this.#update(write, old, applied, request);
    checkName(applied, address.name);
    return this.#create(write, address.namespace, withValue(applied, 'metadata.resourceVersion', undefined), request);
  }

  delete(address: Address, options: DeleteOptions = {}): KubeObject {
    const type = servedType(this.types, address, 'delete');
    const old = this.get(address);
    const object = markDeleted(type, old, options, this.#now());
    if (options.dryRun) return object;
    return isUnchanged(object, old) && !isFinalized(type, old, old) ? old : this.#state.save(type, object);
  }

  /** Answers a Binding or an Eviction. */
  #actOnPod({ type, subresource, time }: Write, address: Address, body: JsonObject, { dryRun }: Request): KubeObject {
    const pod = this.get(address);
    if (subresource === 'binding') return this.#commit(type, bound(pod, body, time), { dryRun });
    const budget = chargedBudget(pod, this.#state.list(BUDGETS, pod.metadata.namespace), time);
    if (budget) this.#commit(BUDGETS, budget, { dryRun });
    return this.delete(address, { dryRun, gracePeriodSeconds: numberAt(body, 'deleteOptions.gracePeriodSeconds') });
  }

  #create(write: Write, namespace: string | undefined, body: JsonObject, options: Request): Written {
    const { type } = write;
    const home = type.namespaced ? (namespace ?? 'default') : undefined;
    const { object: sent, warnings } = readBody(type, home, body, options);
    const salt = `${typeName(type)}/${namespace}/${sent.metadata.name}/${this.#state.revision}`;
    const prefix = textAt(sent, 'metadata.generateName');
    const named = !sent.metadata.name && prefix ? withValue(sent, 'metadata.name', generatedName(prefix, salt)) : sent;
    checkDestination(write, named);
    const object = prepareCreate(write, options.patch ? named : trackUpdate(write, undefined, named), uidFrom(salt));
    validate(write, object);
    const { name, resourceVersion } = object.metadata;
    if (resourceVersion && !options.dryRun)
      throw unclassified('resourceVersion should not be set on objects to be created');
    const existing = this.#state.get(type, namespace, name);
    if (existing) throw alreadyExists(type, name, existing.metadata.deletionTimestamp !== undefined);
    return {
      object: this.#commit(type, object, options),
      warnings: [...warnings, ...warningsAbout(write, object)],
    };
  }

  #saveStatus(type: ServedType, old: KubeObject, body: JsonObject): Written {
    const { status } = type.custom ? body : decode(schemaOf(type), { status: body.status }).object;
    return { object: equal(status, old.status) ? old : this.#state.save(type, { ...old, status }), warnings: [] };
  }

  #update(write: Write, old: KubeObject, body: JsonObject, options: Request): Written {
    const { type, subresource } = write;
    const bodyType = subresource === 'scale' ? SCALE : type;
    const { object: read, warnings } = readBody(bodyType, old.metadata.namespace, body, { ...options, old });
    const sent = subresource === 'scale' ? scaled(type, old, read) : read;
    checkName(sent, old.metadata.name);
    checkPreconditions(type, sent, old, !options.patch);
    const tracked = this.#tracked(write, old);
    const owned = options.patch?.type === 'apply' ? sent : trackUpdate(write, tracked, sent);
    const prepared = prepareUpdate(write, owned, old);
    validate(write, prepared, old);
    const isIdle = isUnchanged(prepared, tracked) && !this.#state.isStale(type, old);
    const object = isIdle ? old : this.#commit(type, prepared, options);
    return {
      object: subresource === 'scale' ? scaleOf(type, object) : object,
      warnings: [...warnings, ...warningsAbout(write, object, old)],
    };
  }

  #commit(type: ResourceType, object: KubeObject, { dryRun }: WriteOptions): KubeObject {
    return dryRun ? this.#state.preview(type, object) : this.#state.save(type, object);
  }

  /** A seed's owner is worked out on its first write: most seeds never get one. */
  #tracked(write: Write, object: KubeObject): KubeObject {
    return !object.metadata.managedFields && this.#state.isSeed(object) ? withPresumedOwners(write, object) : object;
  }

  #write(address: Pick<Address, 'type' | 'name'>, verb: string, options: WriteOptions): Write {
    const { fieldManager: manager = 'kubectl', subresource = '' } = options;
    const type = servedType(this.types, address, verb, subresource);
    return { type, manager, subresource, time: timestamp(this.#now()), store: this.#state.store };
  }
}
