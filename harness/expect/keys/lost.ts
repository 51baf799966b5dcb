import { isCrd } from '../../../fakes/cluster/types/seed.ts';
import { isCore, remarkText } from '../../../fakes/controllers/controller.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import { findNamed } from '../../objects/helm-releases.ts';
import { namesObject, objectMatcher, objectName, parseReference } from '../../objects/reference.ts';
import { lossesOf } from '../../upgrade/attempt.ts';
import { holdsAnyData, type Loss } from '../../upgrade/losses.ts';
import type { InSomeOrder } from '../../upgrade/outcome.ts';
import { neverExisted } from '../cannot-fail/existence.ts';
import { cannotFail, type Evidence, type Failure, inconclusive, mismatch } from '../failure.ts';
import { postponedDeletions } from '../undecided/missed-deletions.ts';
import { checkControllersRan } from '../undecided/undecided.ts';

/** Each name stands for some loss, and each loss has a name. */
export function checkLost(names: string[], evidence: Evidence): Failure[] {
  const { attempt } = evidence;
  if (!couldLose(attempt)) {
    const why = 'the cluster held no claim, no volume and no custom resource with its CRD, so nothing could be lost';
    throw new InputError(names.length > 0 ? why : cannotFail([], why).message);
  }
  const losses = lossesOf(attempt);
  const actual = losses.map(({ object }) => objectName(object)).join('\n') || 'none';
  const crds = attempt.whole.before.filter(isCrd);
  const missing = names.flatMap((name, i): Failure[] => {
    const reference = parseReference(name, attempt.types);
    if (losses.some(({ object }) => namesObject(reference, object))) return [];
    if (neverExisted(name, evidence)) return [inconclusive([i], `${name} never existed`)];
    if (evidence.isNegated && !holdsAnyData([...findNamed(reference, attempt.whole.before), ...crds]))
      return [cannotFail([i], `${name} is no claim, no volume and no custom resource with its CRD`)];
    const isGone = !attempt.whole.after.some((object) => namesObject(reference, object));
    const hint = isGone
      ? ' (what a call deletes by name or selector is no loss, nor a volume that goes with its claim)'
      : '';
    return [mismatch([i], `${name} is not lost${hint}`, names.join('\n'), actual)];
  });
  const doubts = doubtsAbout(evidence);
  // `.not` of a loss says that this object is kept, so it must not pass because another one is lost too.
  const others = evidence.isNegated && names.length > 0 ? [] : otherLosses(names, attempt);
  const failures = doubts.length > 0 ? [...doubts, ...others] : [...others, ...missing];
  return failures.length > 0 ? failures : postponedLosses(names, attempt);
}

/** What a case with an upgrade expects of each attempt that has no `lost`. */
export function checkOnlyAccepted(accepted: string[], evidence: Evidence): Failure[] {
  const { attempt } = evidence;
  if (!couldLose(attempt)) return [];
  const failures = [...doubtsAbout(evidence), ...otherLosses(accepted, attempt)];
  return failures.length > 0 ? failures : postponedLosses(accepted, attempt);
}

function couldLose(attempt: Attempt): boolean {
  return holdsAnyData(attempt.whole.before) || lossesOf(attempt).length > 0;
}

function otherLosses(names: string[], attempt: Attempt): Failure[] {
  const isNamed = objectMatcher(names, attempt.types);
  return lossesOf(attempt)
    .filter(({ object }) => !isNamed(object))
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
  if (!controllers.includes('deletion'))
    return [cannotTell('that is up to the deletion controllers, which did not run: set `controllers: all`')];
  const doubts = remarks.filter(({ isDoubt }) => isDoubt).map((remark) => cannotTell(remarkText(remark)));
  return doubts.length > 0 ? doubts : checkControllersRan(isClaim, { ...evidence, earlier: [] });
}

/** No operator runs here to take its finalizer off. On a real cluster one does, and then the claims go. */
function postponedLosses(names: string[], attempt: Attempt): Failure[] {
  const isNamed = objectMatcher(names, attempt.types);
  const fate = postponedDeletions(attempt).find(
    ({ object }) => isClaim(object) && holdsAnyData([object]) && !isNamed(object),
  );
  if (fate === undefined) return [];
  const advice = 'take its finalizer off, in the state or with a reaction, and do not stall it';
  return [cannotTell(`${objectName(fate.object)} ${fate.why} and is still terminating: ${advice}`)];
}

function isClaim(object: KubeObject): boolean {
  return isCore(object, 'PersistentVolumeClaim');
}

function cannotTell(why: string): Failure {
  return inconclusive([], `what is lost cannot be told: ${why}`);
}
