import { isObject, type Json, type KubeObject } from '../../../../fakes/values/json.ts';
import { dottedPath, valueAt } from '../../../../fakes/values/paths.ts';
import { type Change, compareClusters, type FieldChange } from '../../../objects/compare.ts';
import { groupOf } from '../../../objects/reference.ts';
import { stampedVersion } from '../../../objects/stamp.ts';
import type { ExpectationSpec } from '../../../case/schema-expect.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { findObject } from '../../../state/edit.ts';

const MOST_OBJECTS = 5;
const MOST_FIELDS = 8;
/** jsonpath-plus gives other characters a meaning, even in quotes. */
const PLAIN_KEY = /^\w[\w./ -]*$/;

/** What a reproducing case may expect of one attempt. */
export type AllowedEnd = Omit<ExpectationSpec, 'anyOf' | 'exit'> & { exit?: number | 'nonzero' };

export function anyOf(...outcomes: AllowedEnd[]): ExpectationSpec {
  return outcomes.length > 1 ? { exit: 'any', anyOf: outcomes } : { exit: 'any', ...outcomes[0] };
}

export function stamped({ stamp }: CleanRun): AllowedEnd {
  return stamp ? { stamp: versionText(stamp.final) } : { exit: 0 };
}

export function finished(clean: CleanRun): AllowedEnd {
  return { exit: 0, ...stamped(clean) };
}

/** The ways of having stopped so that a runner tries again. A script that runs several migrations has several. */
export function stopped({ stamp, attempt }: CleanRun): AllowedEnd[] {
  if (stamp === undefined) return [{ exit: 'nonzero' }];
  const written = attempt.calls.flatMap(({ accesses }) =>
    accesses.map(({ objects }) => stampedVersion(objects, stamp.at)),
  );
  const versions = [stampedVersion(attempt.before, stamp.at), ...written.filter((version) => version !== undefined)];
  return [...new Set(versions.map(versionText))]
    .filter((version) => version !== versionText(stamp.final))
    .map((version) => ({ stamp: version }));
}

/** That the script's work is there: what is missing from it, or with nothing missing, a part of it. */
export function workDone(clean: CleanRun, difference: Change[]): AllowedEnd {
  const own = () => compareClusters(clean.attempt.after, clean.attempt.before);
  const outcome = restored(clean, difference.length > 0 ? difference : own());
  return Object.keys(outcome).length > 0 ? outcome : { changed: 'none' };
}

/** That what differs is as in the clean run. Nothing else is pinned down, since a fix may change it. */
export function restored(clean: CleanRun, difference: Change[]): AllowedEnd {
  const { before, after } = clean.attempt;
  const outcome: AllowedEnd = {};
  for (const { change, object, fields } of difference.slice(0, MOST_OBJECTS)) {
    const name = referenceTo(object, clean);
    const checks = fields.slice(0, MOST_FIELDS).filter((field) => {
      const attention = attentionCheck(clean, object, field);
      if (attention) outcome.attention = attention;
      return !attention;
    });
    if ((change === 'created' && !findObject(before, object)) || clean.mask.isRenamed(object)) {
      // A mended script may never make it, and a case cannot ask for the absence of what never existed.
      const peers = after.filter((other) => other.kind === object.kind && groupOf(other) === groupOf(object));
      outcome.count = { ...outcome.count, [name.split('/')[0] ?? '']: peers.length };
    } else if (change !== 'changed' || checks.length > 0) {
      const paths = Object.fromEntries(
        checks.map((field) => fieldCheck(clean, findObject(after, object) ?? object, field)),
      );
      const check = change === 'created' ? 'absent' : change === 'deleted' ? 'present' : paths;
      outcome.objects = { ...outcome.objects, [name]: check };
    }
  }
  return outcome;
}

/** How a case names an object. Its kind is enough unless two groups have it. */
export function referenceTo(object: KubeObject, { attempt }: CleanRun): string {
  const { kind, metadata } = object;
  const type = attempt.types.resolve(kind)?.group === groupOf(object) ? kind : `${kind}.${groupOf(object)}`;
  return [type, metadata.namespace, metadata.name].filter(Boolean).join('/');
}

/** A JSONPath, and the test that an object like this one passes there. */
export function fieldCheck({ mask }: CleanRun, object: KubeObject, field: Pick<FieldChange, 'path'>): [string, Json] {
  const unsayable = field.path.findIndex((key) => typeof key === 'string' && !PLAIN_KEY.test(key));
  const path = unsayable < 0 ? field.path : field.path.slice(0, unsayable);
  const [jsonPath, value, [varying]] = [`$.${dottedPath(path)}`, valueAt(object, path), mask.along(object, path)];
  if (value === undefined) return [jsonPath, { absent: true }];
  if (varying === undefined) return [jsonPath, isObject(value) ? { equals: value } : value];
  if (Array.isArray(value)) return [`${jsonPath}.length`, value.length];
  return [
    jsonPath,
    typeof value === 'string' && varying.pattern ? { matches: varying.pattern.source } : { present: true },
  ];
}

function attentionCheck(clean: CleanRun, object: KubeObject, field: FieldChange): AllowedEnd['attention'] {
  if (!clean.isAttention(object, field) || clean.mask.along(object, field.path).length > 0) return undefined;
  const [wanted, found] = [clean.entries(clean.attempt.after), clean.entries([object])];
  const missing = wanted.filter((entry) => !found.includes(entry));
  return missing.length > 0 ? missing.slice(0, MOST_FIELDS) : wanted.length > 0 ? { exactly: wanted } : 'none';
}

function versionText(version: Json | undefined): string {
  return typeof version === 'string' ? version : 'none';
}
