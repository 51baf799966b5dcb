import { apiVersionOf, type WriteOptions } from '../api.ts';
import { marshal, quote } from '../go-text.ts';
import { textAt, withValue } from '../paths.ts';
import { badRequest, cause, invalid } from '../refusals.ts';
import { decode } from '../schema/decode.ts';
import { schemaOf } from '../schema/of-type.ts';
import type { ServedType } from '../types/served.ts';
import type { JsonObject, KubeObject } from '../value.ts';
import { checkRequestSize } from './limits.ts';

export interface Reading {
  /** The object that the body replaces. What was already wrong with it is not held against the body. */
  old?: KubeObject;
  /** Whether the body is the result of a patch, for which the server words its refusals differently. */
  patched?: boolean;
  fieldValidation?: WriteOptions['fieldValidation'];
}

/** Decodes a request's body into an object of the type, in the request's namespace. */
export function readBody(
  type: ServedType,
  namespace: string | undefined,
  body: JsonObject,
  { old, patched, fieldValidation = 'Warn' }: Reading,
): { object: KubeObject; warnings: string[] } {
  checkRequestSize(body);
  const { kind, version } = type;
  const apiVersion = apiVersionOf(type);
  if (body.apiVersion && body.apiVersion !== apiVersion) {
    throw badRequest(
      `the API version in the data (${textAt(body, 'apiVersion')}) does not match the expected API version (${apiVersion})`,
    );
  }
  const schema = schemaOf(type);
  const { object, unknown, malformed } = decode(schema, { apiVersion, kind, metadata: {}, ...body });
  const known = malformed.length > 0 && old ? decode(schema, old).malformed : [];
  const warnings = unknown.sort().map((path) => `unknown field ${quote(path)}`);
  const strict =
    fieldValidation === 'Strict' && warnings.length > 0 ? `strict decoding error: ${warnings.join(', ')}` : undefined;
  const wrongKind = object.kind === kind ? undefined : `the body is of kind ${marshal(object.kind)}`;
  const why = wrongKind ?? beyond(malformed, known, (message) => message)[0] ?? strict;
  if (why && patched) throw invalid({ kind: '', group: '' }, '', [cause.invalid('patch', marshal(body), why)]);
  if (why) throw badRequest(`${kind} in version ${quote(version)} cannot be handled as a ${kind}: ${why}`);

  if (namespace && (textAt(object, 'metadata.namespace') || namespace) !== namespace) {
    throw badRequest('the namespace of the provided object does not match the namespace sent on the request');
  }
  return {
    object: withValue(object as KubeObject, 'metadata.namespace', namespace),
    warnings: fieldValidation === 'Warn' ? warnings : [],
  };
}

/** The faults that are new: each old one excuses one that is like it. */
export function beyond<T>(faults: T[], old: T[], likeness: (fault: T) => string): T[] {
  const excuses = old.map(likeness);
  return faults.filter((fault) => {
    const index = excuses.indexOf(likeness(fault));
    return index < 0 || !excuses.splice(index, 1);
  });
}
