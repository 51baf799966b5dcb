import {
  apiVersionOf,
  describeResource,
  type Address,
  type Api,
  type ListOptions,
  type ResourceType,
} from '../../cluster/api.ts';
import { ApiError, hasReason } from '../../values/errors.ts';
import type { KubeObject } from '../../values/json.ts';
import { quote } from '../../go/quote.ts';
import { collect, Failure, Failures, isFailure, throwAll } from '../failure.ts';
import { selectorsOf, type Located, type Place } from './query.ts';
import type { Call } from '../verb.ts';

export interface Found extends Address {
  object: KubeObject;
  /** The manifest's path; empty for an object named by arguments. */
  source: string;
  listSize?: number;
}

export interface Gathered {
  found: Found[];
  /** The type of each reply, also of a list with nothing in it. */
  replies: ResourceType[];
  errors: Error[];
}

interface VisitOptions {
  /** Which objects to get from the server: by default those named by arguments, and manifests stay as written. */
  fetch?: 'all' | 'none';
  ignoreNotFound?: boolean;
  /** Called for each list and each single object that the server returned. */
  replied?(type: ResourceType): void;
}

/** Calls `each` on every object and counts them. As in kubectl, failures are thrown together at the end. */
export async function visit(
  call: Call,
  api: Api,
  { places }: Located,
  options: VisitOptions,
  each: (found: Found) => unknown,
): Promise<number> {
  let count = 0;
  const errors: Error[] = [];
  // kubectl reports what it could not read or list after the rest, as one error.
  const unread: Error[] = [];
  for (const place of places) {
    if (place instanceof Error) {
      unread.push(place);
      continue;
    }
    let reply: Found[] = [];
    await collect(place.name === undefined ? unread : errors, () => {
      reply = place.name === undefined ? list(call, api, place) : [one(call, api, place, options)];
      options.replied?.(place.type);
    });
    count += reply.length;
    for (const found of reply) await collect(errors, () => each(found));
  }
  const kept = (all: Error[]) => all.filter((error) => !(options.ignoreNotFound && hasReason(error, 'NotFound')));
  throwAll([...kept(errors), ...(kept(unread).length > 0 ? [new Failures(kept(unread))] : [])]);
  return count;
}

/** Every object that could be fetched, and the errors for the others. */
export async function gather(call: Call, api: Api, located: Located, options: VisitOptions = {}): Promise<Gathered> {
  const { found, replies, errors }: Gathered = { found: [], replies: [], errors: [] };
  const replied = (type: ResourceType) => replies.push(type);
  await collect(errors, () => visit(call, api, located, { ...options, replied }, (each) => found.push(each)));
  return { found, replies, errors };
}

/** When an object is missing because its namespace is, kubectl says that instead. */
export function fetch(api: Api, address: Address, subresource?: string): KubeObject {
  try {
    return api.get(address, subresource);
  } catch (error) {
    const type = api.types.forKind('v1', 'Namespace');
    const { namespace: name = 'default' } = address;
    try {
      if (hasReason(error, 'NotFound') && type && name !== 'default') api.get({ type, namespace: undefined, name });
    } catch (other) {
      if (hasReason(other, 'NotFound') || !isFailure(other)) throw other;
    }
    throw error;
  }
}

function one(call: Call, api: Api, { type, namespace, name = '', manifest }: Place, options: VisitOptions): Found {
  if (call.namesNamespace && namespace !== undefined && namespace !== call.namespace) {
    throw new Failure(
      `the namespace from the provided object ${quote(namespace)} does not match the namespace ${quote(call.namespace)}. You must pass '--namespace=${namespace}' to perform this operation.`,
    );
  }
  const found = { type, namespace, name, source: manifest?.source ?? '', listSize: manifest?.listSize };
  if (manifest && call.flags.bool('local')) return { ...found, object: manifest.object };
  if (options.fetch === 'all' || (options.fetch === undefined && !manifest)) {
    return { ...found, object: fetch(api, found, call.write.subresource) };
  }
  const object: KubeObject = manifest?.object ?? {
    apiVersion: apiVersionOf(type),
    kind: type.kind,
    metadata: { name },
  };
  const { namespace: written, ...metadata } = object.metadata ?? {};
  return { ...found, object: { ...object, metadata: namespace === undefined ? metadata : { ...metadata, namespace } } };
}

function list(call: Call, api: Api, { type, namespace }: Place): Found[] {
  const [labelSelector, fieldSelector] = selectorsOf(call).map((selector) => selector || undefined);
  return fetchList(api, type, { namespace, labelSelector, fieldSelector }).map((object) => {
    const { namespace, name } = object.metadata;
    return { type, namespace, name, object, source: '' };
  });
}

/** When the server does not know a type or a selector, kubectl says what it was listing. */
export function fetchList(
  api: Api,
  type: ResourceType,
  options: ListOptions,
  what = describeResource(type),
): KubeObject[] {
  try {
    return api.list(type, options);
  } catch (error) {
    if (!hasReason(error, 'BadRequest', 'NotFound')) throw error;
    const { labelSelector: labels = '', fieldSelector: fields = '' } = options;
    const selected = `find ${quote(what)} that match label selector ${quote(labels)}, field selector ${quote(fields)}`;
    throw new ApiError(
      error.reason,
      `Unable to ${labels || fields ? selected : `list ${quote(what)}`}: ${error.message}`,
    );
  }
}
