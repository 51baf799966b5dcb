import { at } from '../../fakes/values/json.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { type Change, compareClusters } from '../objects/compare.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import { attentionEntries, findStamp, stampOf, stampedVersion } from '../objects/stamp.ts';
import { saveCase, type SavedKeys } from './save-case.ts';
import type { ExpectationSpec } from '../case/schema/expect.ts';
import type { SecretMask } from '../state/secrets/secret-mask.ts';
import { objectCheck, referenceTo, type VaryingFields } from './checks.ts';

const COMMENT = 'This expects what the run did. To make it the test of a fix, change `expect` to what it should do.';

/** Writes a run as a case that expects what happened. */
export function saveRun(file: string, spec: AttemptSpec, keys: SavedKeys, run: Attempt, mask: SecretMask): void {
  const changes = compareClusters(run.before, run.after);
  const checks = changes.map((change) => [referenceTo(change.object, run.types), changeCheck(change)] as const);
  const expect: ExpectationSpec = { exit: run.exit, changed: exactly(checks.map(([name]) => name)) };
  if (checks.length > 0) expect.objects = Object.fromEntries(checks);
  const stamp = stampOf(keys);
  if (stamp && findStamp(run.after, stamp)) {
    const version = stampedVersion(run.after, stamp);
    expect.stamp = typeof version === 'string' ? version : undefined;
    if (keys.attention) expect.attention = exactly(attentionEntries(run.after, stamp, keys.attention));
  }
  saveCase(file, spec, { ...keys, expect }, COMMENT, mask);
}

function exactly(items: string[]): 'none' | { exactly: string[] } {
  return items.length === 0 ? 'none' : { exactly: items };
}

/** Checks the changed fields, or the `spec` and `data` of a new object. */
export function changeCheck({ change, object, fields }: Change, varying?: VaryingFields) {
  const content = ['spec', 'data'].filter((key) => at(object, key)).map((key) => ({ path: [key] }));
  return objectCheck(change === 'deleted' ? undefined : object, change === 'created' ? content : fields, varying);
}
