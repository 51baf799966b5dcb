import { typeName } from '../api.ts';

import { textAt } from '../../values/paths.ts';
import { badRequest, cause, conflict, forbidden, invalid, notFound } from '../refusals.ts';
import { rulesOf } from '../rules/of-type.ts';
import { CRDS, NAMESPACES } from '../types/built-in.ts';
import type { ServedType } from '../types/served.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import type { Write } from './write.ts';

export function checkName(body: JsonObject, name: string): void {
  const given = textAt(body, 'metadata.name');
  if (given !== name)
    throw badRequest(`the name of the object (${given}) does not match the name on the URL (${name})`);
}

/** A new object needs a namespace and a CRD that are not being deleted. */
export function checkDestination({ type, store }: Write, { metadata: { namespace, name = '' } }: KubeObject): void {
  if (type.custom && store.get(CRDS, undefined, typeName(type))?.metadata.deletionTimestamp) {
    throw forbidden(type, name, 'create not allowed while custom resource definition is terminating');
  }
  if (namespace === undefined) return;
  const home = store.get(NAMESPACES, undefined, namespace);
  if (!home) throw notFound(NAMESPACES, namespace);
  if (textAt(home, 'status.phase') === 'Terminating') {
    throw forbidden(
      type,
      name,
      `unable to create new content in namespace ${namespace} because it is being terminated`,
    );
  }
}

/** Refuses a write that was meant for another object of the same name, or for an earlier state of this one. */
export function checkPreconditions(type: ServedType, object: KubeObject, old: KubeObject, whole: boolean): void {
  const { name, namespace, uid, resourceVersion } = object.metadata;
  if (whole && uid && uid !== old.metadata.uid) {
    const key = [
      '/registry',
      ...(type.custom ? [type.group] : []),
      type.plural,
      ...(namespace ? [namespace] : []),
      name,
    ].join('/');
    const failed = `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${old.metadata.uid}`;
    throw conflict(
      type,
      name,
      `StorageError: invalid object, Code: 4, Key: ${key}, ResourceVersion: 0, AdditionalErrorMsg: ${failed}`,
    );
  }
  if (!resourceVersion && rulesOf(type).conditional) {
    const causes = [cause.invalid('metadata.resourceVersion', 0, 'must be specified for an update')];
    throw invalid({ kind: type.plural, group: type.group }, name, causes);
  }
  if (resourceVersion && resourceVersion !== old.metadata.resourceVersion) {
    throw conflict(
      type,
      name,
      'the object has been modified; please apply your changes to the latest version and try again',
    );
  }
}
