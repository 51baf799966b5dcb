import { distinct } from '../../fakes/values/groups.ts';
import { type Check, type FindingType, NOTE } from './check.ts';
import { dataLoss } from './data-loss.ts';
import { blindSpots } from './doubts/blind-spots.ts';
import { heldClaims } from './doubts/held-claims.ts';
import { missedControllers } from './doubts/missed-controllers.ts';
import { missingPods } from './doubts/missing-pods.ts';
import { problems } from './doubts/problems.ts';
import { swallowedErrors } from './doubts/swallowed-errors.ts';
import { uncheckedValues } from './doubts/unchecked-values.ts';
import { unseenClaims } from './doubts/unseen-claims.ts';
import { unseenObjects } from './doubts/unseen-objects.ts';
import { untriedHooks } from './doubts/untried-hooks.ts';
import { blockedPods } from './harm/blocked-pods.ts';
import { brokenReferences } from './harm/broken-references.ts';
import { dataFormat } from './harm/data-format.ts';
import { editedMigration } from './harm/edited-migration.ts';
import { emptyVolume } from './harm/empty-volume.ts';
import { ignoredValue } from './harm/ignored-value.ts';
import { rollingClaims } from './harm/may-hang.ts';
import { regeneratedSecret } from './harm/regenerated-secret.ts';
import { sharedObjects } from './harm/shared-objects.ts';
import { staleCrd } from './harm/stale-crd.ts';
import { unreadyWebhooks } from './harm/unready-webhooks.ts';
import { badInput, culprit, failure, racesWithFlux, retry, skippedWork } from './migrations.ts';
import { attention } from './notices/attention.ts';
import { deletions } from './notices/deletions.ts';
import { downgrade, image } from './notices/images.ts';
import { hooks, notes } from './notices/notes.ts';
import { orphans } from './notices/orphans.ts';
import { removals } from './notices/removals.ts';
import { restarts } from './notices/restarts.ts';
import { stuck } from './notices/stuck.ts';
import { unchecked } from './notices/unchecked.ts';
import { undone } from './notices/undone.ts';
import { unmatched } from './notices/unmatched.ts';
import { unmountedClaims } from './notices/unmounted-claims.ts';
import { warnings } from './notices/warnings.ts';
import { render, untriedReleases, upgradeFails } from './releases.ts';

/** Every check, in the order that reports show their findings. */
export const CHECKS: Check[] = [
  badInput,
  dataLoss,
  emptyVolume,
  dataFormat,
  regeneratedSecret,
  ignoredValue,
  failure,
  racesWithFlux,
  culprit,
  upgradeFails,
  blockedPods,
  render,
  brokenReferences,
  sharedObjects,
  problems,
  blindSpots,
  missingPods,
  swallowedErrors,
  skippedWork,
  untriedReleases,
  untriedHooks,
  uncheckedValues,
  unseenObjects,
  unseenClaims,
  heldClaims,
  missedControllers,
  attention,
  editedMigration,
  staleCrd,
  downgrade,
  stuck,
  rollingClaims,
  unreadyWebhooks,
  orphans,
  unmountedClaims,
  deletions,
  restarts,
  removals,
  undone,
  warnings,
  unmatched,
  image,
  retry,
  hooks,
  unchecked,
  notes,
];

/** By `type`, in the same order. */
export const FINDING_TYPES = new Map<string, FindingType>(
  distinct(CHECKS, ({ type }) => type).map((check) => [check.type, check]),
);

/** The notices that fail a rehearsal if `--fail-on` names them. */
export const GATES = [...FINDING_TYPES.values()].flatMap(({ type, severity }) =>
  severity === 'notice' && type !== NOTE.type ? type : [],
);

export function typeOf({ type }: { type: string }): FindingType {
  return FINDING_TYPES.get(type)!;
}
