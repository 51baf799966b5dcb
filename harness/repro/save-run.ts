import { at, isObject, type Json, type KubeObject } from '../../fakes/values/json.ts';
import type { Attempt } from '../attempt/attempt.ts';
import { dottedPath, valueAt } from '../../fakes/values/paths.ts';
import { type Change, compareClusters } from '../objects/compare.ts';
import { groupOf, objectName } from '../objects/reference.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import { attentionEntries, findStamp, parseStamp, stampedVersion } from '../objects/stamp.ts';
import { saveCase } from './save-case.ts';
import type { ExpectationSpec } from '../case/schema-expect.ts';
import type { CaseSpec } from '../case/schema.ts';

const COMMENT = 'This expects what the run did. To make it the test of a fix, change `expect` to what it should do.';

/** Writes a run as a case that expects what happened. */
export function saveRun(file: string, spec: AttemptSpec, keys: CaseSpec & { state: KubeObject[] }, run: Attempt): void {
  const changes = compareClusters(run.before, run.after);
  const expect: ExpectationSpec = {
    exit: run.exit,
    changed: exactly(changes.map(({ object }) => referenceTo(object))),
  };
  if (changes.length > 0)
    expect.objects = Object.fromEntries(changes.map((change) => [referenceTo(change.object), outcomeOf(change)]));
  const stamp = keys.stamp === undefined ? undefined : parseStamp(keys.stamp);
  if (stamp && findStamp(run.after, stamp)) {
    const version = stampedVersion(run.after, stamp);
    expect.stamp = typeof version === 'string' ? version : undefined;
    if (keys.attention) expect.attention = exactly(attentionEntries(run.after, stamp, keys.attention));
  }
  saveCase(file, spec, { ...keys, expect }, COMMENT);
}

function exactly(items: string[]): 'none' | { exactly: string[] } {
  return items.length === 0 ? 'none' : { exactly: items };
}

/** Two groups may have a kind of one name. */
function referenceTo(object: KubeObject): string {
  return objectName({ ...object, kind: [object.kind, groupOf(object)].filter(Boolean).join('.') });
}

function outcomeOf({ change, object, fields }: Change): 'present' | 'absent' | Record<string, Json> {
  if (change === 'deleted') return 'absent';
  const paths =
    change === 'created' ? [['spec'], ['data']].filter((path) => at(object, ...path)) : fields.map(({ path }) => path);
  const checks = paths.map((path): [string, Json] => {
    // JSONPath cannot spell every key, so such a one is checked along with its siblings.
    const odd = path.findIndex((key) => !/^[\w./-]+$/.test(String(key)));
    const plain = odd < 0 ? path : path.slice(0, odd);
    const value = valueAt(object, plain);
    const isPresenceOnly = value === undefined || plain.at(-1) === 'deletionTimestamp';
    return [
      `$.${dottedPath(plain)}`,
      isPresenceOnly ? { absent: value === undefined } : isObject(value) ? { equals: value } : value,
    ];
  });
  return checks.length === 0 ? 'present' : Object.fromEntries(checks);
}
