import { objectsBehind } from '../../fakes/controllers/cause.ts';
import { isSuspended, placeOf } from '../../fakes/controllers/flux/helm-release.ts';
import { isReconciledByFlux } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { counted, listed } from '../../fakes/values/text.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { identity, objectName } from '../objects/reference.ts';
import { findLosses, type Loss } from '../timeline/losses.ts';
import { entriesOf } from '../timeline/timeline.ts';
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
  run: (timeline, { isGitOnly }) =>
    timeline.attempts.flatMap((attempt) =>
      findLosses(attempt, timeline).map((loss) => {
        const { object, cause } = loss;
        const message = [objectName(object), ...causeSteps(cause)].join(' <- ');
        const mend = isGitOnly ? renameMend(loss, attempt) : undefined;
        return { message, details: detailsOf(loss), objects: [object], attempt, cause, mend };
      }),
    ),
};

function detailsOf({ survivor, retained, cause, sign }: Loss): string[] {
  const release = objectsBehind(cause).find((each) => isReconciledByFlux(each) && isSuspended(each));
  return [
    release && `once ${placeOf(release)} is resumed`,
    sign && (sign.kind === 'finalizer' ? `it has the operator's finalizer ${sign.finalizer}` : SIGNS[sign.kind]),
    survivor &&
      sign?.kind !== 'finalizer' &&
      (survivor.metadata.deletionTimestamp ? 'a finalizer still holds it' : 'a new one takes its name'),
    retained && `its volume ${retained} is retained`,
  ].filter((detail): detail is string => Boolean(detail));
}

/** To keep a claim that is only renamed would leave its workload on an empty one. */
function renameMend({ object, cause }: Loss, attempt: Attempt): string | undefined {
  if (cause?.kind !== 'prune') return undefined;
  const made = entriesOf(attempt).flatMap(({ before, after, cause: own }) =>
    !before && after?.kind === object.kind && own?.kind === 'apply' && identity(own.release) === identity(cause.release)
      ? after.metadata.name
      : [],
  );
  if (made.length === 0) return undefined;
  return `set the values of ${objectName(cause.release)} so that its chart keeps the name ${object.metadata.name}; it now makes ${listed(made)}`;
}
