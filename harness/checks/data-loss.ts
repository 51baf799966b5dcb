import { objectsBehind } from '../../fakes/controllers/cause.ts';
import { isHelmRelease, isSuspended, placeOf } from '../../fakes/controllers/flux/helm-release.ts';
import { isKustomization } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { counted, listed } from '../../fakes/values/text.ts';
import { objectName } from '../objects/reference.ts';
import { findLosses, type Loss } from '../timeline/losses.ts';
import { causeSteps } from '../timeline/wording.ts';
import type { Check } from './check.ts';

const NOUNS = new Map([
  ['PersistentVolumeClaim', 'claim'],
  ['PersistentVolume', 'volume'],
  ['', 'custom resource'],
]);

const SIGNS = { storage: 'it asks for storage', claims: 'it owns claims' };

export const dataLoss: Check = {
  type: 'data-loss',
  severity: 'error',
  title: 'Lost data',
  label: 'Lost',
  summary: 'Data is deleted, and no `kubectl` call asked for that.',
  advice: 'Keep the object or its owner, in an earlier step.',
  clause(objects) {
    const kinds = [...new Set(objects.flat())].map((name) => name.split('/')[0] ?? '');
    const counts = [...NOUNS].flatMap(([kind, noun]) => {
      const { length } = kinds.filter((each) => (NOUNS.has(each) ? each : '') === kind);
      return length > 0 ? counted(length, noun) : [];
    });
    return [`${listed(counts)} ${kinds.length === 1 ? 'is' : 'are'} lost`];
  },
  run: (timeline) =>
    timeline.attempts.flatMap((attempt) =>
      findLosses(attempt, timeline).map((loss) => {
        const { object, cause } = loss;
        const message = [objectName(object), ...causeSteps(cause)].join(' <- ');
        return { message, details: detailsOf(loss), objects: [object], attempt, cause };
      }),
    ),
};

function detailsOf({ survivor, retained, cause, sign }: Loss): string[] {
  const release = objectsBehind(cause).find(
    (each) => (isHelmRelease(each) || isKustomization(each)) && isSuspended(each),
  );
  return [
    release && `once ${placeOf(release)} is resumed`,
    sign && (sign.kind === 'finalizer' ? `it has the operator's finalizer ${sign.finalizer}` : SIGNS[sign.kind]),
    survivor &&
      sign?.kind !== 'finalizer' &&
      (survivor.metadata.deletionTimestamp ? 'a finalizer still holds it' : 'a new one takes its name'),
    retained && `its volume ${retained} is retained`,
  ].filter((detail): detail is string => Boolean(detail));
}
