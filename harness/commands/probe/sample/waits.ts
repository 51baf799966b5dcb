import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { Attempt } from '../../../attempt/attempt.ts';
import { type Call, isWrite } from '../../../attempt/calls/call.ts';
import type { Access } from '../../../attempt/cluster-call.ts';
import { matchesGlob, namesObject, type TypeNames } from '../../../objects/reference.ts';
import type { Target } from '../../../../fakes/tool.ts';

/** A call that saw what a controller or a reaction had done, so the script may have been waiting for that. */
export interface Wait {
  call: Call;
  /** What it looked at. A list has no name, and a generated name ends in `*`. */
  target: Target;
  /** One of the objects that had changed. */
  object: KubeObject;
  /** The change was that objects went away. */
  isForDeletion: boolean;
  /** The script slept between its last write and the call. */
  isAfterSleep: boolean;
  /** The first write since the wait before this one, if there was such a wait. */
  from?: Call;
  /** The objects written since then, one of which set the change in motion. */
  causes: Target[];
}

/** Follows a run's requests, and notes each that shows a change which none of the script's own writes made. */
export function waitsIn({ calls, whole, types }: Attempt): Wait[] {
  // By uid, which the answer of the scale subresource shares with its object.
  const known = new Map(whole.before.map((object) => [object.metadata.uid, object]));
  const survivors = new Set(whole.after.map(({ metadata }) => metadata.uid));
  const deletedLater = new Set(calls.flatMap(({ accesses }) => accesses).flatMap(deletedBy));
  const waits: Wait[] = [];
  let isAfterSleep = false;
  let phase: Pick<Wait, 'from' | 'causes'> = { causes: [] };

  function noteWrite(call: Call, access: Access): void {
    if (waits.at(-1)?.causes === phase.causes) phase = { from: call, causes: [] };
    phase.causes.push(access);
    isAfterSleep = false;
    for (const object of access.objects) {
      const { uid, deletionTimestamp } = object.metadata;
      const stored = object.kind === 'Scale' ? known.get(uid) : object;
      if (access.action === 'delete') deletedLater.delete(uid);
      if (access.action === 'delete' && !deletionTimestamp) known.delete(uid);
      else if (stored) known.set(uid, { ...stored, metadata: object.metadata });
    }
  }

  function noteRead(call: Call, access: Access): void {
    const seen = access.objects.filter(({ kind }) => kind !== 'Scale');
    const uids = new Set(seen.map(({ metadata }) => metadata.uid));
    const moved = seen.filter(
      ({ metadata }) => known.get(metadata.uid)?.metadata.resourceVersion !== metadata.resourceVersion,
    );
    const isGone = (uid?: string) => !uids.has(uid) && !survivors.has(uid) && !deletedLater.has(uid);
    const gone = [...known.values()].filter((each) => isGone(each.metadata.uid) && isAt(access, each, types));
    for (const object of moved) known.set(object.metadata.uid, object);
    // A selector may leave out an object that is still there.
    if (access.name !== undefined) for (const { metadata } of gone) known.delete(metadata.uid);
    const [object] = [...gone, ...moved];
    if (!object || phase.causes.length === 0) return;
    const { type, namespace, name } = access;
    const { generateName } = object.metadata;
    // A generated name is another one in another run.
    const isGenerated = typeof generateName === 'string' && name?.length === Math.min(generateName.length, 58) + 5;
    const target = { type, namespace, name: isGenerated ? `${generateName.slice(0, 58)}*` : name };
    const same = waits.find((wait) => wait.causes === phase.causes && isLookAt(wait.target, target));
    if (same) same.isForDeletion = gone.length > 0;
    else waits.push({ call, target, object, isForDeletion: gone.length > 0, isAfterSleep, ...phase });
  }

  for (const call of calls) {
    isAfterSleep ||= call.command === 'sleep';
    for (const access of call.accesses) {
      if (isWrite(access)) noteWrite(call, access);
      else if (mayWait(call)) noteRead(call, access);
    }
  }
  // `kubectl wait` lists what a selector matches, and then waits for each of those.
  const isPrelude = ({ call, target }: Wait) =>
    target.name === undefined &&
    waits.some((other) => other.call === call && other.target.type === target.type && other.target.name !== undefined);
  return waits.filter((wait) => !isPrelude(wait));
}

/** Whether an object is what a request names, or is of the type and namespace that it lists. */
export function isAt(target: Target, object: KubeObject, types: TypeNames): boolean {
  return namesObject({ ...target, resource: types.resolve(target.type) }, object);
}

export function isLookAt({ type, namespace, name }: Target, request: Target): boolean {
  return type === request.type && namespace === request.namespace && matchesGlob(name ?? '', request.name ?? '');
}

/** Other writes read their objects too, but never wait for them. */
function mayWait({ command, verb, effect, args }: Call): boolean {
  const hasFlag = args.some((arg) => /^--(wait|atomic|rollback-on-failure|timeout|force)\b/.test(arg));
  return (effect === 'read' && command !== 'helm') || hasFlag || ['delete', 'drain'].includes(verb);
}

function deletedBy({ action, objects }: Access): (string | undefined)[] {
  return action === 'delete' ? objects.map(({ metadata }) => metadata.uid) : [];
}
