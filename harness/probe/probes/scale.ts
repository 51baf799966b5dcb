import { isCrd } from '../../../fakes/cluster/types/seed.ts';
import { at, isObject, type KubeObject } from '../../../fakes/cluster/value.ts';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { DEFAULT_TIMEOUT } from '../../attempt/attempt.ts';
import { groupOf, identity, objectName } from '../../attempt/reference.ts';
import { findStamp } from '../../attempt/stamp.ts';
import type { CleanRun } from '../clean-run.ts';
import { fateOf, unlikeness } from '../copies.ts';
import { HELD_BACK, type Experiment, Inconclusive, type Probe, type Verdict } from '../experiment.ts';
import { withField } from '../fields.ts';
import { fieldCheck, finished, referenceTo, restored } from '../outcomes.ts';
import { groups, type Role } from '../roles.ts';
import { runOnce } from '../script-run.ts';
import { copyOf, find, valuesPath } from '../states.ts';

const MOST_CLONES = 3000;
const MOST_BYTES = 2 * 1024 * 1024;
/** The names alone should pass a pipe's 64 KiB, an argument's 128 KiB and the annotations' 256 KiB. */
const NAME_BYTES = 264 * 1024;
/** A run on the clones gets this many times the time limit. */
const PATIENCE = 5;

/** One way to make clone number `i`, with what it needs beside it. */
type Cloning = (object: KubeObject, i: number, clean: CleanRun) => KubeObject[];

const serial = (i: number) => `c${String(i).padStart(4, '0')}`;
const longest = ({ kind }: KubeObject) => (['Namespace', 'Service'].includes(kind) ? 63 : 253);
const namespaceFor = ({ metadata }: KubeObject, i: number) =>
  metadata.namespace && `${metadata.namespace.slice(0, 50)}-${serial(i)}`.padEnd(63, 'y');
const prefixed = (object: KubeObject, i: number, length = longest(object)) =>
  `${object.metadata.name.slice(0, length - 6)}-${serial(i)}`.padEnd(length, 'x');
const suffixed = (object: KubeObject, i: number) =>
  `${serial(i)}-${object.metadata.name.slice(6 - longest(object))}`.padStart(longest(object), 'x');

/** From the fewest clones to the most. A script may go by a name's start or end, by the whole of it, or by the namespace. */
const CLONINGS: Cloning[] = [
  (object, i) => [copyOf(object, { namespace: namespaceFor(object, 0), name: prefixed(object, i) })],
  (object, i) => [copyOf(object, { namespace: namespaceFor(object, 0), name: suffixed(object, i) })],
  (object, i) => [copyOf(object, { name: prefixed(object, i) })],
  (object, i) => [copyOf(object, { namespace: namespaceFor(object, 0), name: prefixed(object, i, 53) })],
  (object, i) => [copyOf(object, { name: prefixed(object, i, 53) })],
  (object, i, { state, subject: { stamp } }) => {
    const { namespace } = object.metadata;
    const isCompanion = (other: KubeObject) =>
      other.metadata.namespace === namespace && other.kind !== object.kind && !(stamp && findStamp([other], stamp));
    const family = namespace === undefined ? [] : [object, ...state.filter(isCompanion)];
    return family.map((member) => copyOf(member, { namespace: namespaceFor(object, i), name: member.metadata.name }));
  },
];

/** Clones an object of each kind that the script lists, until the byte limits are passed. */
export const scale: Probe = ({ roles }) => {
  const listed = [...roles.values()].filter(({ isListed, object }) => isListed && !isCrd(object));
  return groups(listed, ({ object }) => `${groupOf(object)}/${object.kind}`).flatMap((ofKind) => {
    // Changed objects load the calls, and reported ones the report.
    const models = new Set([ofKind[0], ofKind.find(({ isReported }) => isReported) ?? ofKind[0]]);
    return [...models].map((role) => cloning(role, 1));
  });
};

function cloning(role: Role, share: number): Experiment {
  const { object, isChanged, isReported } = role;
  return {
    key: `${groupOf(object)}/${object.kind} ${isChanged} ${isReported}`,
    what: objectName(object),
    how: 'is cloned into a fleet',
    needs: [object],
    run: (clean) => judge(clean, object, share),
    smaller: () => (share > 1 / 64 ? cloning(role, share / 2) : undefined),
  };
}

async function judge(clean: CleanRun, object: KubeObject, share: number): Promise<Verdict | undefined> {
  const { make, model } = await pilot(clean, object);
  const count = Math.ceil(share * make.count);
  const families = Array.from({ length: count }, (_, i) => make.family(i));
  const state = [...clean.state, ...families.flat()];
  const timeout = PATIENCE * (clean.subject.spec.timeout ?? DEFAULT_TIMEOUT);
  const attempt = await runOnce(clean, state, { timeout });
  const ends = new Map(attempt.after.map((each) => [identity(each), each]));
  const clones = families.flatMap((family) => family.slice(0, 1));
  const unlike = clones.flatMap((start) => unlikeness(clean, model, { start, end: ends.get(identity(start)) }, object));
  const originals = clean
    .differenceOf(attempt.after)
    .filter((change) => change.object.kind === object.kind && find(make.steady, change.object));
  if (clean.isFinished(attempt) && unlike.length + originals.length === 0) return undefined;

  const work = restored(clean, originals);
  for (const { object: clone, change, fields } of [unlike[0], unlike.at(-1)].flatMap((each) => each ?? [])) {
    const isNameless = ({ path }: (typeof fields)[number]) =>
      !/c0000/.test(stringifyJson(fieldCheck(clean, model.end ?? clone, { path })));
    const checks = fields.filter(isNameless).map((field) =>
      fieldCheck(
        clean,
        {
          ...(model.end ?? clone),
          metadata: { ...model.end?.metadata, name: object.metadata.name, namespace: object.metadata.namespace },
        },
        field,
      ),
    );
    const name = referenceTo(clone, clean);
    if (change === 'changed' && checks.length === 0) work.changed = [name];
    else
      work.objects = {
        ...work.objects,
        [name]: change === 'created' ? 'absent' : change === 'deleted' ? 'present' : Object.fromEntries(checks),
      };
  }
  const repro = { state, attempts: [{ timeout, expect: { ...finished(clean), ...work } }] };
  const found = { attempt, difference: [...originals, ...unlike], repro };
  if (attempt.exit !== 0) return { ...found, severity: 'error', outcome: 'the script fails' };
  return clean.isStamped(attempt)
    ? { ...found, severity: 'error', outcome: 'some objects end unlike their original' }
    : { ...found, ...HELD_BACK };
}

/** Tries one clone of each sort, to find one that the script treats as it does the original, or at least bears. */
async function pilot(clean: CleanRun, object: KubeObject) {
  let bearable;
  for (const clone of CLONINGS) {
    const [plain, ...companions] = clone(object, 0, clean);
    if (plain === undefined) continue;
    const wanted = Math.min(Math.ceil(NAME_BYTES / objectName({ ...plain, kind: '' }).length), MOST_CLONES);
    const size = stringifyJson([plain, ...companions]).length;
    const padding = 'p'.repeat(Math.max(Math.floor(MOST_BYTES / wanted) - size, 0));
    const family = (i: number) => clone(object, i, clean).map((each, n) => (n === 0 ? padded(each, padding) : each));
    const attempt = await runOnce(clean, [...clean.state, ...family(0)]);
    if (!clean.isFinished(attempt)) continue;
    const model = fateOf(family(0)[0] ?? plain, attempt.after);
    const moved = clean.differenceOf(attempt.after).map((change) => change.object);
    const steady = clean.state.filter((each) => !find(moved, each));
    const choice = { model, make: { family, steady, count: Math.min(wanted, Math.ceil(MOST_BYTES / size)) } };
    const difference = unlikeness(clean, fateOf(object, clean.attempt.after), model);
    const isPadding = ({ path }: { path: unknown[] }) => path.includes('padding');
    if (difference.every(({ change, fields }) => change === 'changed' && fields.every(isPadding))) return choice;
    bearable ??= choice;
  }
  if (bearable) return bearable;
  throw new Inconclusive('the script does not finish with even one clone, whatever its name');
}

function padded(object: KubeObject, padding: string): KubeObject {
  const values = valuesPath(object);
  const hasValues = values.length > 1 && isObject(at(object, ...values));
  return withField(object, [...(hasValues ? values : ['metadata', 'annotations']), 'padding'], padding);
}
