import type { KubeObject } from '../../../fakes/values/json.ts';
import { isRelease, storesRelease } from '../../objects/helm-releases.ts';
import { namesObject, parseReference } from '../../objects/reference.ts';
import type { Evidence } from '../failure.ts';

/** Why a negative check on this object cannot fail, or undefined if it can. This catches a misspelt name. */
export function neverExisted(object: string, evidence: Evidence): string | undefined {
  const reference = parseReference(object, evidence.attempt.types);
  if (!reference.resource && !isRelease(reference)) return `the cluster has no type "${reference.type}"`;
  if (reference.name === undefined) return undefined;
  const isNamed = isRelease(reference) ? storesRelease : namesObject;
  return everSeen(evidence).some((candidate) => isNamed(reference, candidate))
    ? undefined
    : `${object} never existed (to say that nothing else was made, use changed: {exactly: […]})`;
}

/** Every object that the cluster held around an attempt, or that a call saw. */
export function everSeen({ attempt, earlier }: Evidence): KubeObject[] {
  return [...earlier, attempt].flatMap(({ whole, calls }) => [
    ...whole.before,
    ...whole.after,
    ...calls.flatMap(({ accesses }) => accesses.flatMap(({ objects }) => objects)),
  ]);
}
