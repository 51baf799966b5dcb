import { type Address, type Api, find } from '../cluster/api.ts';
import { timestamp } from '../cluster/schema/scalars.ts';
import { ApiError } from '../values/errors.ts';
import { equal, type Json, type JsonObject, type KubeObject } from '../values/json.ts';
import { objectAt, objectsAt, valueAt, withValues } from '../values/paths.ts';
import type { Cause, ControllerContext } from './controller.ts';

const fieldManager = 'kube-controller-manager';

/** New values by path. Undefined removes one. */
export type Values = Record<string, Json | undefined>;

/** A controller's writes to built-in objects. One with a cause is reported; one without is bookkeeping. */
export class Writer {
  readonly #context: ControllerContext;

  constructor(context: ControllerContext) {
    this.#context = context;
  }

  get time(): string {
    return timestamp(this.#context.now());
  }

  /** Returns the server's refusal, since a controller outlives it. */
  create(body: KubeObject, cause?: Cause): KubeObject | ApiError {
    const { type, namespace } = this.#address(body);
    try {
      return this.#api(cause).create(type, namespace, body, { fieldManager }).object;
    } catch (error) {
      if (error instanceof ApiError) return error;
      throw error;
    }
  }

  /** Sets values in the object as it is now, and returns the result. */
  update(object: KubeObject, values: Values, subresource?: string): KubeObject {
    const address = this.#address(object);
    const old = find(this.#context.api, address);
    // The server leaves out a count of zero.
    const isSet = ([path, value]: [string, Json | undefined]) =>
      equal(valueAt(old, path) ?? (subresource && value === 0 ? 0 : undefined), value);
    if (!old || Object.entries(values).every(isSet)) return old ?? object;
    const isOwnStatus = Object.keys(values).every((path) => path.startsWith('status.'));
    return this.#context.api.update(address, withValues(old, values), { fieldManager, subresource, isOwnStatus })
      .object;
  }

  setStatus(object: KubeObject, status: Values): KubeObject {
    const values = Object.entries(status).map(([field, value]) => [`status.${field}`, value] as const);
    return this.update(object, Object.fromEntries(values), 'status');
  }

  /** Leaves alone an object that is already being deleted. */
  delete(object: KubeObject, cause: Cause): void {
    const address = this.#address(object);
    const old = find(this.#context.api, address);
    if (old && !isTerminating(old)) this.#api(cause).delete(address, { propagation: 'Background' });
  }

  bind(pod: KubeObject, node: string): void {
    const { type, namespace, name } = this.#address(pod);
    const binding = { metadata: { name }, target: { name: node } };
    this.#context.api.create(type, namespace, binding, { subresource: 'binding' });
  }

  /** An object's conditions with some of them set. One keeps its time of transition while its status stays. */
  conditions(object: KubeObject, ...changes: JsonObject[]): JsonObject[] {
    const byType = new Map(objectsAt(object, 'status.conditions').map((each) => [each.type, each]));
    for (const change of changes) {
      const old = byType.get(change.type);
      const since = old?.status === change.status ? old?.lastTransitionTime : undefined;
      const lastProbeTime = old?.lastProbeTime;
      byType.set(change.type, { lastProbeTime, ...change, lastTransitionTime: since ?? this.time });
    }
    return [...byType.values()];
  }

  #api(cause: Cause | undefined): Api {
    return cause ? this.#context.because(cause) : this.#context.api;
  }

  #address(object: KubeObject): Address {
    return this.#context.addressOf(object)!;
  }
}

/** The values for `update` that add to an object's labels or annotations. */
export function adding(object: KubeObject, field: 'labels' | 'annotations', added: JsonObject): Values {
  return { [`metadata.${field}`]: { ...objectAt(object.metadata, field), ...added } };
}

export function isTerminating({ metadata }: KubeObject): boolean {
  return metadata.deletionTimestamp !== undefined;
}
