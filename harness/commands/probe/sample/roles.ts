import type { KubeObject } from '../../../../fakes/values/json.ts';
import { stringifyJson } from '../../../../fakes/encoding/json.ts';
import type { Call } from '../../../attempt/calls/call.ts';
import { compareClusters } from '../../../objects/compare.ts';
import { withValue } from '../../../../fakes/values/paths.ts';
import { matchesCall } from '../../../attempt/calls/match.ts';
import { groupOf, identity } from '../../../objects/reference.ts';
import { findStamp } from '../../../objects/stamp.ts';
import { linesNaming, toldLines } from '../../../expect/named.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { generalPath } from './fields.ts';
import { valuesPath } from '../../../state/edit.ts';

/** How many of the objects that are treated alike, but look different, count as different. */
const VARIANTS = 4;

/** The part that an object of the state has in the clean run. */
export interface Role {
  object: KubeObject;
  isRead: boolean;
  /** The script comes by it in a list, so it would treat another like it in the same way. */
  isListed: boolean;
  isChanged: boolean;
  /** Named in a warning, an annotation or a ConfigMap. */
  isReported: boolean;
  /** The same for objects with the same changed paths, calls and mentions. */
  treatment: string;
  /** The same for equivalent objects: treated alike, and also alike in their labels, charts and changed values. */
  likeness: string;
}

/** By identity, those that the script acts on first. */
export function rolesIn(clean: CleanRun): Map<string, Role> {
  const { attempt, state, subject } = clean;
  const changes = new Map(compareClusters(attempt.before, attempt.after).map((each) => [identity(each.object), each]));
  const { listed, named } = indexCalls(attempt.calls);
  const told = toldLines(attempt);
  const reports = clean.reports(attempt);
  const variants = new Map<string, string[]>();

  const roles = state.map((object): Role => {
    const id = identity(object);
    const [change, calls = []] = [changes.get(id), named.get(id)];
    const isStamp = subject.stamp !== undefined && findStamp([object], subject.stamp) !== undefined;
    const isListed = listed.has(id) && !isStamp;
    const isRead = listed.has(id) || calls.length > 0;
    const isReported = isRead && linesNaming(object, reports, state).length > 0;
    const treatment = stringifyJson([
      isRead && !isListed ? id : [groupOf(object), object.kind, isListed],
      change ? [change.change, anonymous(change.fields.map(({ path }) => generalPath(path)).join(' '), object)] : null,
      isReported || (isRead && linesNaming(object, told, state).length > 0 && 'named'),
      calls.map(({ verb }) => verb).sort(),
      subject.accept.map(({ call }) => calls.some((each) => call && matchesCall(call, each, attempt.types))),
    ]);
    const frame = [object.metadata.labels, withValue(object, valuesPath(object), undefined).spec];
    const looks =
      anonymous(stringifyJson(frame), object).replace(/\d+/g, '') +
      anonymous(stringifyJson(change?.fields ?? []), object);
    const known = variants.get(treatment) ?? [];
    if (!known.includes(looks) && known.length < VARIANTS) variants.set(treatment, [...known, looks]);
    const variant = variants.get(treatment)?.indexOf(looks) ?? 0;
    const likeness = `${treatment} ${Math.max(variant, 0)}`;
    return { object, isRead, isListed, isChanged: change !== undefined, isReported, treatment, likeness };
  });
  const weight = ({ isChanged, isReported }: Role) => 2 * Number(isChanged) + Number(isReported);
  return new Map(roles.sort((a, b) => weight(b) - weight(a)).map((role) => [identity(role.object), role]));
}

export function isActedOn({ isChanged, isReported }: Role): boolean {
  return isChanged || isReported;
}

function indexCalls(calls: Call[]): { listed: Set<string>; named: Map<string, Call[]> } {
  const [listed, named] = [new Set<string>(), new Map<string, Call[]>()];
  for (const call of calls) {
    for (const { action, objects } of call.accesses) {
      for (const id of objects.map(identity)) {
        if (action === 'list') listed.add(id);
        else if (!named.get(id)?.includes(call)) named.set(id, [...(named.get(id) ?? []), call]);
      }
    }
  }
  return { listed, named };
}

function anonymous(text: string, { metadata: { name, namespace = name } }: KubeObject): string {
  return text.replace(/[\w-]+/g, (word) => (word === name || word === namespace ? '*' : word));
}
