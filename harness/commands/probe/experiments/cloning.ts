import { at, equal, isObject, type KubeObject } from '../../../../fakes/values/json.ts';
import { stringifyJson } from '../../../../fakes/encoding/json.ts';
import { type Path, valueAt, withValue } from '../../../../fakes/values/paths.ts';
import type { Change } from '../../../objects/compare.ts';
import { findStamp } from '../../../objects/stamp.ts';
import { linesNaming } from '../../../expect/named.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { type Fate, fateOf, unlikeness } from './compare-copies.ts';
import { Inconclusive } from './experiment.ts';
import type { Role } from '../sample/roles.ts';
import { runOnce } from '../clean-run/run-script.ts';
import { copyOf, findObject, valuesPath } from '../../../state/edit.ts';

const MOST_CLONES = 3000;
const MOST_BYTES = 2 * 1024 * 1024;
/** The names alone should pass a pipe's 64 KiB, an argument's 128 KiB and the annotations' 256 KiB. */
const NAME_BYTES = 260 * 1024;
const PADDING = 'padding';

/** A way to clone an object that the script can bear, and what it does to a few such clones. */
export interface Fleet {
  size: number;
  /** Clone number `i`, and then what it needs beside it. */
  family: (i: number) => KubeObject[];
  model: Fate;
  /** How a clone's end differs from the model's. */
  unlikeness: (clone: Fate) => Change[];
  /** The objects of the state that end the same with clones as without. */
  steady: KubeObject[];
}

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

/** Tries two clones of each sort, to find one that the script treats as it does the original, or at least finishes with. */
export async function pilotFleet(clean: CleanRun, { object, isReported }: Role): Promise<Fleet> {
  let bearable: Fleet | undefined;
  for (const clone of CLONINGS) {
    const { size, family } = sized((i) => clone(object, i, clean));
    const [[first], [second]] = [family(0), family(1)];
    if (first === undefined || second === undefined) continue;
    const attempt = await runOnce(clean, [...clean.state, ...family(0), ...family(1)]);
    if (!clean.isFinished(attempt)) continue;

    const [model, twin] = [fateOf(first, attempt.after), fateOf(second, attempt.after)];
    const isSet = (path: Path, { start, end }: Fate) => !equal(valueAt(start, path), valueAt(end, path));
    // What the script derives from a name, such as a checksum, is another in every clone.
    const derived = unlikeness(clean, model, twin, object)
      .flatMap(({ fields }) => fields.map(({ path }) => path))
      .filter((path) => isSet(path, model) && isSet(path, twin));
    const compare = (from: Fate, to: Fate) =>
      unlikeness(clean, from, to, object).flatMap((change) => {
        const isExcused = (path: Path) =>
          path.includes(PADDING) || (derived.some((each) => equal(each, path)) && isSet(path, to));
        const fields = change.fields.filter(({ path }) => !isExcused(path));
        return change.change === 'changed' && fields.length === 0 ? [] : [{ ...change, fields }];
      });
    const moved = clean.differenceOf(attempt.after).map((change) => change.object);
    const steady = clean.state.filter((each) => !findObject(moved, each));
    const fleet = { size, family, model, steady, unlikeness: (fate: Fate) => compare(model, fate) };
    const isNoticed = !isReported || linesNaming(first, clean.reports(attempt), attempt.before).length > 0;
    if (isNoticed && compare(fateOf(object, clean.attempt.after), model).length === 0) return fleet;
    bearable ??= fleet;
  }
  if (bearable) return bearable;
  throw new Inconclusive('the script does not finish with even two clones, whatever their names');
}

/** Enough clones for their names to pass the limits, each padded so that together they reach the most bytes. */
function sized(family: Fleet['family']): Pick<Fleet, 'size' | 'family'> {
  const { name = '', namespace = '' } = family(0)[0]?.metadata ?? {};
  const wanted = Math.min(Math.ceil(NAME_BYTES / Math.max(name.length, namespace.length)), MOST_CLONES);
  const bytes = stringifyJson(family(0)).length;
  const padding = 'p'.repeat(Math.max(Math.floor(MOST_BYTES / wanted) - bytes, 0));
  return {
    size: Math.min(wanted, Math.ceil(MOST_BYTES / bytes)),
    family: (i) => family(i).map((each, n) => (n === 0 ? padded(each, padding) : each)),
  };
}

function padded(object: KubeObject, padding: string): KubeObject {
  const values = valuesPath(object);
  const hasValues = values.length > 1 && isObject(at(object, ...values));
  return withValue(object, [...(hasValues ? values : ['metadata', 'annotations']), PADDING], padding);
}
