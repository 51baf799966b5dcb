import { apiVersionOf, typeName, type Address } from '../api.ts';
import { ApiError, NotModelled } from '../../values/errors.ts';
import { noSuchResource, notFound } from '../refusals.ts';
import type { Registry } from '../types/registry.ts';
import type { ServedType } from '../types/served.ts';

const STORED_PARTS = ['status', 'scale', 'finalize'];
const ACTIONS = ['binding', 'eviction'];

/** The type that answers a request, as it is served now: a CRD may have changed since the caller looked it up. */
export function servedType(
  types: Registry,
  { type: asked, name }: Pick<Address, 'type' | 'name'>,
  verb: string,
  subresource = '',
): ServedType {
  const type = types.forKind(apiVersionOf(asked), asked.kind);
  if (!type) throw noSuchResource();
  const part = `the ${subresource} subresource of ${typeName(type)}`;
  if (subresource && !type.subresources.includes(subresource)) {
    if (type.guessed) throw new NotModelled(`${part}, whose CRD is not in the state`);
    throw type.custom ? notFound(type, name) : noSuchResource();
  }
  if (subresource && !(verb === 'create' ? ACTIONS : STORED_PARTS).includes(subresource)) throw new NotModelled(part);
  if (!type.verbs.includes(verb)) {
    throw new ApiError('MethodNotAllowed', 'the server does not allow this method on the requested resource');
  }
  // Reviews, bindings and component statuses are computed, not stored.
  if (!type.verbs.includes('watch')) throw new NotModelled(typeName(type));
  return type;
}
