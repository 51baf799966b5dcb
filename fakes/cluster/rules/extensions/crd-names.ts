import { quote } from '../../../go/quote.ts';
import type { JsonObject, KubeObject } from '../../../values/json.ts';
import { objectAt, objectsAt, textAt, textsAt, valueAt, withValue } from '../../../values/paths.ts';
import type { Write } from '../../request/write.ts';
import { CRDS } from '../../types/built-in.ts';
import { isImplied } from '../../types/implied.ts';

const RESOURCES = { plural: 'Plural', singular: 'Singular', shortNames: 'ShortNames' };
const KINDS = { kind: 'Kind', listKind: 'ListKind' };

/** Whether a CRD is not served, because another of its group had one of its names first. */
export function isWaiting(crd: KubeObject): boolean {
  return objectsAt(crd, 'status.conditions').some(({ reason }) => reason === 'NotAccepted');
}

/** The API server's own controllers accept and establish a CRD within moments; here that happens at once. */
export function withConditions(
  crd: KubeObject,
  { store, time, seed }: Pick<Write, 'store' | 'time' | 'seed'>,
): KubeObject {
  if (valueAt(crd, 'status.conditions') && !isWaiting(crd)) return crd;
  const isRival = (other: KubeObject) =>
    other.metadata.name !== crd.metadata.name &&
    textAt(other, 'spec.group') === textAt(crd, 'spec.group') &&
    !isImplied(other) &&
    !isWaiting(other);
  const rivals = seed ? [] : store.list(CRDS).filter(isRival);
  const clash = [RESOURCES, KINDS].flatMap((fields) => clashes(crd, rivals, fields)).at(-1);
  const condition = (type: string, reason: string, message: string) => ({
    type,
    status: clash ? 'False' : 'True',
    lastTransitionTime: time,
    reason,
    message,
  });
  return withValue(
    crd,
    'status.conditions',
    clash
      ? [
          condition('NamesAccepted', clash.reason, clash.message),
          condition('Established', 'NotAccepted', 'not all names are accepted'),
        ]
      : [
          condition('NamesAccepted', 'NoConflicts', 'no conflicts found'),
          condition('Established', 'InitialNamesAccepted', 'the initial names have been accepted'),
        ],
  );
}

function clashes(crd: KubeObject, rivals: KubeObject[], fields: Record<string, string>) {
  const taken = rivals.flatMap((rival) =>
    Object.keys(fields).flatMap((field) => namesIn(objectAt(rival, 'spec.names'), field)),
  );
  return Object.entries(fields).flatMap(([field, word]) =>
    namesIn(objectAt(crd, 'spec.names'), field)
      .filter((name) => taken.includes(name))
      .map((name) => ({ reason: `${word}Conflict`, message: `${quote(name)} is already in use` })),
  );
}

function namesIn(names: JsonObject, field: string): string[] {
  return [textAt(names, field), ...textsAt(names, field)].filter(Boolean);
}
