import { remarkText } from '../../../fakes/controllers/controller.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import { namesObject, objectName, parseReference } from '../../objects/reference.ts';
import { lossesOf } from '../../upgrade/attempt.ts';
import { holdsAnyData, type Loss } from '../../upgrade/losses.ts';
import type { InSomeOrder } from '../../upgrade/outcome.ts';
import { neverExisted } from '../cannot-fail/existence.ts';
import { cannotFail, type Evidence, type Failure, mismatch } from '../failure.ts';
import { checkDecided } from '../undecided/undecided.ts';

/** Each name stands for some loss, and each loss has a name. */
export function checkLost(names: string[], evidence: Evidence): Failure[] {
  const { attempt } = evidence;
  if (!couldLose(attempt)) {
    const why = 'the cluster held no claim, no volume and no custom resource with its CRD, so nothing could be lost';
    throw new InputError(names.length > 0 ? why : cannotFail([], why).message);
  }
  const losses = lossesOf(attempt);
  const actual = losses.map(({ object }) => objectName(object)).join('\n') || 'none';
  const missing = names.flatMap((name, i): Failure[] => {
    const reference = parseReference(name, attempt.types);
    if (losses.some(({ object }) => namesObject(reference, object))) return [];
    if (neverExisted(name, evidence)) return [{ path: [i], message: `${name} never existed`, isInconclusive: true }];
    const isGone = !attempt.whole.after.some((object) => namesObject(reference, object));
    const hint = isGone
      ? ' (what a call deletes by name or selector is no loss, nor a volume that goes with its claim)'
      : '';
    return [mismatch([i], `${name} is not lost${hint}`, names.join('\n'), actual)];
  });
  const doubts = doubtsAbout(evidence);
  return doubts.length > 0 ? [...doubts, ...otherLosses(names, attempt)] : [...otherLosses(names, attempt), ...missing];
}

/** What a case with an upgrade expects of each attempt that has no `lost`. */
export function checkOnlyAccepted(accepted: string[], evidence: Evidence): Failure[] {
  const { attempt } = evidence;
  return couldLose(attempt) ? [...doubtsAbout(evidence), ...otherLosses(accepted, attempt)] : [];
}

function couldLose(attempt: Attempt): boolean {
  return holdsAnyData(attempt.whole.before) || lossesOf(attempt).length > 0;
}

function otherLosses(names: string[], attempt: Attempt): Failure[] {
  const references = names.map((name) => parseReference(name, attempt.types));
  return lossesOf(attempt)
    .filter(({ object }) => !references.some((reference) => namesObject(reference, object)))
    .map(describeLoss);
}

function describeLoss({ object, cause, mend, condition }: InSomeOrder<Loss>): Failure {
  const name = objectName(object);
  const causes = cause.length > 0 ? [[name, ...cause].join(' <- ')] : [];
  return { path: [], message: `${name} is lost${condition ? ` ${condition}` : ''}`, causes, mend };
}

/** Why more may be lost on a real cluster. */
function doubtsAbout(evidence: Evidence): Failure[] {
  const { controllers, remarks } = evidence.attempt;
  const messages = controllers.includes('deletion')
    ? remarks.filter(({ isDoubt }) => isDoubt).map(remarkText)
    : ['that is up to the deletion controllers, which did not run: set `controllers: all`'];
  if (messages.length === 0)
    return checkDecided(({ kind }) => kind === 'PersistentVolumeClaim', { ...evidence, earlier: [] });
  return messages.map((why) => ({ path: [], message: `what is lost cannot be told: ${why}`, isInconclusive: true }));
}
