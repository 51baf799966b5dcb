import { namesObject, namesTarget, parseReference } from '../objects/reference.ts';
import { HELM_RELEASE } from '../../fakes/tool.ts';
import type { Evidence } from './failure.ts';

/** Why a negative check on this object cannot fail, or undefined if it can. This catches a misspelt name. */
export function neverExisted(object: string, { attempt, earlier }: Evidence): string | undefined {
  const reference = parseReference(object, attempt.types);
  const isHelm = reference.type === HELM_RELEASE;
  if (!reference.resource && !isHelm) return `the cluster has no type "${reference.type}"`;
  if (reference.name === undefined) return undefined;
  const existed = [...earlier, attempt].some(
    ({ before, after, calls }) =>
      [...before, ...after].some((candidate) => {
        const { namespace, labels } = candidate.metadata;
        if (!isHelm) return namesObject(reference, candidate);
        return labels?.owner === 'helm' && namesTarget(reference, { type: HELM_RELEASE, namespace, name: labels.name });
      }) ||
      calls.some(({ accesses }) =>
        accesses.some(({ objects }) => objects.some((seen) => namesObject(reference, seen))),
      ),
  );
  return existed
    ? undefined
    : `${object} never existed (to say that nothing else was made, use changed: {exactly: […]})`;
}
