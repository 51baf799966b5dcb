import { NotModelled } from '../../values/errors.ts';
import { equal, type KubeObject } from '../../values/json.ts';
import { objectsAt, textAt, textsAt, withValue } from '../../values/paths.ts';
import { apiVersionOf, splitApiVersion } from '../api.ts';
import { hasRealUid } from '../identity.ts';
import { unclassified } from '../refusals.ts';
import { CRDS } from '../types/built-in.ts';
import { storageVersionOf } from '../types/crd.ts';

// A custom resource stays in the version that was the storage version when it was last written. Its CRD keeps a history
// of those, so that a cluster seeded from this one knows them too. Clients never see it.
const HISTORY = 'status.seatrial/storage';

/** Objects up to a resourceVersion are stored in one of these versions. There are several where a dump does not say which. */
type Period = { until: number; versions: string[] };

export function withoutHistory(crd: KubeObject): KubeObject {
  return withValue(crd, HISTORY, undefined);
}

/** A seeded CRD with its history. What was written before its last change may be in any of its `storedVersions`. */
export function withSeededHistory(crd: KubeObject, given: KubeObject, lastSeed: number): KubeObject {
  const versions = textsAt(crd, 'status.storedVersions');
  const until = hasRealUid(CRDS, crd) ? Number(crd.metadata.resourceVersion) : lastSeed;
  const known = historyOf(given);
  return withHistory(crd, known.length === 0 && versions.length > 1 ? [{ until, versions }] : known);
}

/** A CRD that replaces another at a revision, with its history brought up to date. */
export function withNextHistory(crd: KubeObject, old: KubeObject, revision: number): KubeObject {
  const was = textAt(storageVersionOf(old), 'name');
  const isSwitch = was !== '' && was !== textAt(storageVersionOf(crd), 'name');
  return withHistory(crd, [...historyOf(old), ...(isSwitch ? [{ until: revision, versions: [was] }] : [])]);
}

/** The versions that an object may be stored in. */
function storedVersionsOf(crd: KubeObject | undefined, object: KubeObject): string[] {
  const period = historyOf(crd).find(({ until }) => Number(object.metadata.resourceVersion) <= until);
  if (!period) return [textAt(crd && storageVersionOf(crd), 'name')];
  // A dump shows the preferred version, so an object in one that is no longer stored was put there on purpose.
  const { version } = splitApiVersion(object.apiVersion);
  return period.versions.slice(0, -1).includes(version) && !hasRealUid(CRDS, crd!) ? [version] : period.versions;
}

/** Whether any write, even one that changes nothing, would move the object to another version. */
export function isOutdated(crd: KubeObject | undefined, object: KubeObject): boolean {
  return !equal(storedVersionsOf(crd, object), [textAt(crd && storageVersionOf(crd), 'name')]);
}

/** Throws for an object whose CRD has dropped the version that it is stored in. */
export function checkReadable(crd: KubeObject | undefined, object: KubeObject): void {
  if (historyOf(crd).length === 0) return;
  const stored = storedVersionsOf(crd, object);
  const lost = stored.filter((version) => !objectsAt(crd, 'spec.versions').some(({ name }) => name === version));
  if (!lost[0]) return;
  const apiVersion = apiVersionOf({ group: textAt(crd, 'spec.group'), version: lost[0] });
  if (lost.length === stored.length)
    throw unclassified(`request to convert CR from an invalid group/version: ${apiVersion}`);
  throw new NotModelled(
    `reading ${object.kind} ${object.metadata.name}, which may still be stored as ${apiVersion}: it was not rewritten before its CRD dropped that version`,
  );
}

function historyOf(crd: KubeObject | undefined): Period[] {
  return objectsAt(crd, HISTORY).map((period) => ({
    until: Number(period.until),
    versions: textsAt(period, 'versions'),
  }));
}

function withHistory(crd: KubeObject, history: Period[]): KubeObject {
  return withValue(crd, HISTORY, history.length > 0 ? history : undefined);
}
