import { entries, equal, isObject, type Json, type KubeObject } from '../../fakes/values/json.ts';
import { compareClusters } from '../objects/compare.ts';
import { contains } from '../attempt/calls/match.ts';
import { identity, namesObject, objectName, parseReference } from '../objects/reference.ts';
import type { Expectation, ListCheck } from '../case/schema-expect.ts';
import { checkEntries } from './entries.ts';
import { neverExisted } from './existence.ts';
import { cannotFail, type Evidence, type Failure, mismatch, shown } from './failure.ts';
import { locateAll } from '../objects/json-path.ts';

/** A map with just one of these keys is a test of the value rather than the value itself. */
const TESTS = new Map<string, (actual: Json | undefined, operand: Json) => boolean>([
  ['absent', (actual, operand) => operand === (actual === undefined)],
  ['present', (actual, operand) => operand === (actual !== undefined)],
  ['equals', equal],
  [
    'includes',
    (actual, part) =>
      typeof actual === 'string' && typeof part === 'string'
        ? part !== '' && actual.includes(part)
        : contains(actual, part) || contains(actual, [part]),
  ],
  [
    'matches',
    (actual, source) => typeof actual === 'string' && typeof source === 'string' && new RegExp(source).test(actual),
  ],
]);

export function checkObjects(expected: NonNullable<Expectation['objects']>, evidence: Evidence): Failure[] {
  const { after, types } = evidence.attempt;
  return Object.entries(expected).flatMap(([name, check]): Failure[] => {
    const reference = parseReference(name, types);
    const found = after.filter((object) => namesObject(reference, object));
    if (check === 'absent') {
      const why = neverExisted(name, evidence);
      if (why) return [cannotFail([name], why)];
      const state = ({ metadata }: KubeObject) => (metadata.deletionTimestamp ? 'held by a finalizer' : 'present');
      return found.map((object) => mismatch([name], `${objectName(object)} still exists`, 'absent', state(object)));
    }
    if (found.length === 0) return [mismatch([name], `${name} does not exist`, 'present', 'absent')];
    if (check === 'present') return [];
    return found.flatMap((object) =>
      Object.entries(check).flatMap(([path, wanted]) =>
        checkField(object, path, wanted).map((failure) => ({ ...failure, path: [name, path] })),
      ),
    );
  });
}

/** Untouched means never written. An object that was changed back, or deleted and created again, is touched. */
export function checkUntouched(names: 'all' | string[], evidence: Evidence): Failure[] {
  const { before, after, types } = evidence.attempt;
  const versions = (objects: KubeObject[]) => new Set(objects.map(version));
  const [former, current] = [versions(before), versions(after)];
  const touched = [
    ...before.filter((object) => !current.has(version(object))),
    ...after.filter((object) => !former.has(version(object))),
  ];
  const report = (path: Failure['path'], objects: KubeObject[]) =>
    [...new Set(objects.map(objectName))].map((name) =>
      mismatch(path, `${name} was written to`, 'untouched', 'touched'),
    );
  if (names === 'all') return report([], touched);
  return names.flatMap((name, i) => {
    const why = neverExisted(name, evidence);
    const reference = parseReference(name, types);
    if (why) return [cannotFail([i], why)];
    if (!reference.resource) return [cannotFail([i], `${name} is no object; name its Secrets, or check its calls`)];
    const named = touched.filter((object) => namesObject(reference, object));
    return report([i], named);
  });
}

export function checkChanged(check: ListCheck<string>, evidence: Evidence): Failure[] {
  const { before, after, types } = evidence.attempt;
  const empty = (check.excludes ?? []).flatMap((name) => neverExisted(name, evidence) ?? []);
  return [
    ...empty.map((why) => cannotFail(['excludes'], why)),
    ...checkEntries(check, {
      noun: 'changed object',
      items: compareClusters(before, after).map(({ object }) => object),
      matches: (object, name) => namesObject(parseReference(name, types), object),
      show: objectName,
    }),
  ];
}

export function checkCount(expected: NonNullable<Expectation['count']>, evidence: Evidence): Failure[] {
  const { after, types } = evidence.attempt;
  return Object.entries(expected).flatMap(([name, count]) => {
    const reference = parseReference(name, types);
    if (!reference.resource) return [cannotFail([name], `the cluster has no type "${reference.type}"`)];
    const why = count === 0 && neverExisted(name, evidence);
    if (why) return [cannotFail([name], why)];
    const actual = after.filter((object) => namesObject(reference, object)).length;
    const message = `the number of ${name} is not as expected`;
    return actual === count ? [] : [mismatch([name], message, String(count), String(actual))];
  });
}

function checkField(object: KubeObject, path: string, wanted: Json): Failure[] {
  const [[key, operand] = ['', null], ...others] = isObject(wanted) ? entries(wanted) : [];
  const test = others.length === 0 ? TESTS.get(key) : undefined;
  const found = locateAll(object, path).map(({ value }) => value);
  const actual = found.length > 1 ? found : found[0];
  // A wildcard or filter may find just one value. That still matches an expected list of one.
  const isList = found.length === 1 && /\*|\.\.|\[\?|:-?\d*\]/.test(path) && Array.isArray(wanted);
  if (test ? test(actual, operand) : equal(actual, wanted) || (isList && equal(found, wanted))) return [];
  const hint = wanted === 'absent' && actual === undefined ? ' (for a missing field, write {absent: true})' : '';
  return [mismatch([], `${objectName(object)} ${path} is not as expected${hint}`, shown(wanted), shown(actual))];
}

function version(object: KubeObject): string {
  return `${identity(object)} ${object.metadata.uid} ${object.metadata.resourceVersion}`;
}
