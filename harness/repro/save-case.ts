import path from 'node:path';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { toYaml } from '../../fakes/encoding/yaml-write.ts';
import { mapValues } from '../../fakes/values/groups.ts';
import { at, entries, equal, isObject, type Json, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import type { Attempt } from '../attempt/attempt.ts';
import type { AttemptSpec, Script } from '../attempt/spec.ts';
import type { CaseSpec } from '../case/schema/case.ts';
import type { ExpectationSpec } from '../case/schema/expect.ts';
import { type Change, compareClusters } from '../objects/compare.ts';
import { attentionEntries, findStamp, stampedVersion, stampOf } from '../objects/stamp.ts';
import type { SecretMask } from '../state/secrets/secret-mask.ts';
import { HEADER_KEY, type SnapshotHeader } from '../state/snapshot.ts';
import { textOrNothing } from '../system/files.ts';
import { shownPath } from '../system/read-file.ts';
import { warn } from '../system/warn.ts';
import { sealed, whyKept, writeFile } from '../system/write-file.ts';
import { objectCheck, referenceTo, type VaryingFields } from './checks.ts';

/** The keys that may hold what a cluster or a user gave the script. The others are paths and settings. */
const WITH_VALUES = ['name', 'script', 'args', 'env', 'stdin', 'files', 'stubs', 'faults', 'reactions', 'expect'];
/** The order of keys in the file. Any other key goes between the two lists. */
const FIRST = ['name', 'script', 'args', 'cwd', 'env', 'stamp', 'attention'];
const LAST = ['faults', 'reactions', 'expect', 'attempts', 'state'];
const LEFT_OUT =
  'The values of Secrets are left out. If the script needs them, save the case again with --show-secrets.';

/** `header` says which types the state holds in full. */
export type SavedKeys = CaseSpec & { state: KubeObject[]; header?: SnapshotHeader };

const COMMENT = 'This expects what the run did. To make it the test of a fix, change `expect` to what it should do.';

/**
 * Writes a case that holds its own state. It needs no file but its scripts and charts, and seatrial.yaml does not change
 * it. Returns its path, which differs from `file` if that is the user's, or undefined if it cannot be written.
 */
export function saveCase(
  file: string,
  spec: Partial<AttemptSpec>,
  { header, state, ...rest }: SavedKeys,
  comment: string,
  mask: SecretMask,
): string | undefined {
  const { script } = spec;
  const own = { ...spec, script: script && writtenScript(script), ...rest };
  const given = withPathsFrom(path.resolve(path.dirname(file)), own) as JsonObject;
  const [masked, objects] = [maskedCase(given, mask), mask.state(state)];
  const keys = { ...masked, state: header ? [{ [HEADER_KEY]: header, items: objects }] : objects } as JsonObject;
  const caveat = equal([masked, objects], [given, state]) ? '' : `\n${LEFT_OUT}`;
  const rank = (key: string) => (FIRST.includes(key) ? FIRST.indexOf(key) - FIRST.length : LAST.indexOf(key) + 1);
  const isEmpty = (value: Json) =>
    (isObject(value) || Array.isArray(value)) && ['[]', '{}'].includes(stringifyJson(value));
  const body = entries(keys)
    .filter(([key, value]) => key === 'files' || key === 'tools' || !isEmpty(value))
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(([key, value]) => toYaml({ [key]: value }))
    .join('');
  const lines = (mask.text(comment) + caveat)
    .split(/[\r\n\u0085\u2028\u2029]+/)
    .filter(Boolean)
    .map((line) => `# ${line.replace(/\p{Cc}/gu, ' ')}\n`);
  const text = `${lines.join('')}version: 1\nstandalone: true\ncases:\n  - ${body.replace(/\n(?=.)/g, '\n    ')}`;
  return writeBesideOthers(file, sealed(text));
}

function writeBesideOthers(wanted: string, text: string): string | undefined {
  for (let number = 1; ; number++) {
    const file = number === 1 ? wanted : wanted.replace(/(\.case)?(\.ya?ml)?$/, `.${number}$&`);
    const why = whyKept(file, true);
    if (why === undefined) return writeFile(file, text) ? shownPath(file) : undefined;
    if (textOrNothing(file) === text) return shownPath(file);
    warn(`${shownPath(file)} is left as it is: ${why}`);
  }
}

/** A script as a case gives it. */
export function writtenScript(script: Script): CaseSpec['script'] {
  return 'path' in script ? script.path : script;
}

type PathKeys = Pick<CaseSpec, 'script' | 'cwd' | 'mounts' | 'charts'> & { attempts?: PathKeys[] };

function withPathsFrom(folder: string, keys: PathKeys): PathKeys {
  const local = (name: string) =>
    path.isAbsolute(name) ? `./${path.relative(folder, name)}`.replace(/^\.\/(?=\.\.)/, '') : name;
  const locals = (names?: string | string[]) => names && [names].flat().map(local);
  const { script, cwd, mounts, charts, attempts } = keys;
  return {
    ...keys,
    script: typeof script === 'string' ? local(script) : script,
    cwd: cwd && local(cwd),
    mounts: mounts && mapValues(mounts, local),
    charts: charts && { ...charts, old: locals(charts.old), new: locals(charts.new) },
    attempts: attempts?.map((own) => withPathsFrom(folder, own)),
  };
}

/** A case's keys, or an attempt's, with stand-ins for the values of Secrets. Its state is left to the caller. */
function maskedCase(keys: JsonObject, mask: SecretMask): JsonObject {
  const masked = entries(keys).map(([key, value]): [string, Json] => {
    if (key === 'attempts') return [key, (value as JsonObject[]).map((attempt) => maskedCase(attempt, mask))];
    if (key === 'script' && typeof value === 'string') return [key, value];
    const own = key === 'expect' ? withoutSecretChecks(value as JsonObject, mask) : value;
    return [key, WITH_VALUES.includes(key) ? mask.standIns(own) : own];
  });
  return Object.fromEntries(masked);
}

/** A script may change a stand-in in any way, so a field that held a secret is only checked to be present. */
function withoutSecretChecks(expect: JsonObject, mask: SecretMask): JsonObject {
  if (!isObject(expect.objects)) return expect;
  const loosened = (check: Json = null) => (equal(mask.value(check), check) ? check : { present: true });
  const objects = mapValues(expect.objects, (fields) => (isObject(fields) ? mapValues(fields, loosened) : fields));
  return { ...expect, objects };
}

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
