import { at, type JsonObject, type KubeObject } from '../../values/json.ts';
import type { Address, Api, WriteOptions, Written } from '../api.ts';
import { LAST_APPLIED, LAST_APPLIED_FIELD } from './last-applied.ts';
import { ownersOf, withOwners } from './owners.ts';

/**
 * A server-side apply as kubectl sends it. Where the object was applied client-side before, the applier inherits
 * those fields and applies again, so that the ones it no longer names are removed.
 */
export function applyAndMigrate(api: Api, address: Address, config: JsonObject, options: WriteOptions): Written {
  const { dryRun, fieldManager = 'kubectl' } = options;
  const written = api.patch(address, 'apply', config, options);
  if (dryRun) return written;
  const object = fieldManager === 'kubectl' ? keepAnnotation(api, address, written.object) : written.object;
  const names = ownersOf(object)
    .filter(({ operation, fields }) => operation === 'Update' && fields.has(LAST_APPLIED_FIELD))
    .map(({ manager }) => manager);
  if (!inheritUpdates(api, address, object, names, fieldManager)) return { ...written, object };
  return api.patch(address, 'apply', config, options);
}

/** Makes an applier the owner of what some managers wrote, by default client-side. Returns whether they had written anything. */
export function inheritUpdates(
  api: Api,
  address: Address,
  object: KubeObject,
  names: string[],
  fieldManager: string,
  operations = ['Update'],
): boolean {
  const owners = ownersOf(object);
  const former = owners.filter(
    ({ manager, operation, subresource }) => names.includes(manager) && operations.includes(operation) && !subresource,
  );
  if (!former[0]) return false;

  const applier = owners.find(
    ({ manager, operation, subresource }) => manager === fieldManager && operation === 'Apply' && !subresource,
  );
  const fields = new Set([applier, ...former].flatMap((owner) => [...(owner?.fields ?? [])]));
  const heir = { ...(applier ?? former[0]), manager: fieldManager, operation: 'Apply', fields };
  const { managedFields } = withOwners(object, [
    heir,
    ...owners.filter((owner) => owner !== applier && !former.includes(owner)),
  ]).metadata;
  api.patch(address, 'merge', { metadata: { managedFields } }, { fieldManager });
  return true;
}

/** A separate manager takes ownership of the annotation, which the second apply would otherwise remove. */
function keepAnnotation(api: Api, address: Address, object: KubeObject): KubeObject {
  const { apiVersion, kind, metadata } = object;
  const text = at(metadata.annotations, LAST_APPLIED);
  const held = ownersOf(object).some(
    ({ operation, fields }) => operation === 'Apply' && fields.has(LAST_APPLIED_FIELD),
  );
  if (text === undefined || held) return object;
  const config = { apiVersion, kind, metadata: { name: metadata.name, annotations: { [LAST_APPLIED]: text } } };
  return api.patch(address, 'apply', config, { fieldManager: 'kubectl-last-applied' }).object;
}
