import { NotModelled } from '../../fakes/values/errors.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { objectMatcher } from '../objects/reference.ts';
import type { LiveCluster } from './backend.ts';
import type { Call } from './calls/call.ts';
import { matchesCall } from './calls/match/match.ts';
import type { Problem } from './problem.ts';
import type { AttemptSpec } from './spec.ts';

type Controlled = Pick<LiveCluster, 'controllers' | 'types'>;

type Matcher = (object: KubeObject) => boolean;

/** Each entry of `stalled` and `failing` that a cluster has been given, with its matcher until it has named an object. */
const UNMATCHED = new WeakMap<object, Map<string, Matcher | undefined>>();

/** Tells the controllers which objects an attempt keeps from them, and which ones fail. */
export function steer(
  cluster: Controlled,
  { stalled = [], failing = [], reactions = [] }: Pick<AttemptSpec, 'stalled' | 'failing' | 'reactions'>,
  calls: Call[],
): void {
  const matcher = (names: string[]) => objectMatcher(names, cluster.types);
  // A reaction that follows a call stands in for the controller. One that goes before a call is another writer.
  const reactedOn = reactions.flatMap(
    ({ after, object = after?.object, create }) => (after && !create && object) || [],
  );
  const stalls = stalled.map((entry) => {
    if (typeof entry === 'string') return matcher([entry]);
    const [isMeant, { from, nth = 1 }] = [matcher([entry.object]), entry];
    return (object: KubeObject) =>
      isMeant(object) && calls.filter((call) => matchesCall(from, call, cluster.types)).length >= nth;
  });
  const unmatched = UNMATCHED.get(cluster.controllers ?? cluster) ?? new Map<string, Matcher | undefined>();
  UNMATCHED.set(cluster.controllers ?? cluster, unmatched);
  for (const [key, entries] of Object.entries({
    stalled: stalled.map((each) => (typeof each === 'string' ? each : each.object)),
    failing,
  })) {
    for (const name of entries)
      if (!unmatched.has(`${key}: ${name}`)) unmatched.set(`${key}: ${name}`, matcher([name]));
  }
  const isReactedOn = matcher(reactedOn);
  const isUnready = (object: KubeObject) => stalls.some((holds) => holds(object));
  cluster.controllers?.steer({
    isStalled(object) {
      noteMatches(unmatched, object);
      return isReactedOn(object) || (isUnready(object) && !isLiveWorkload(object));
    },
    isUnready,
    isFailing: matcher(failing),
  });
}

/** After a trial's last attempt: an entry of `stalled` or `failing` that had no effect means that it tested nothing. */
export function idleSteering({ cluster }: { cluster: Controlled }, states: KubeObject[][]): Problem[] {
  const entries = UNMATCHED.get(cluster.controllers ?? cluster) ?? new Map<string, undefined>();
  if (entries.size > 0) for (const object of states.flat()) noteMatches(entries, object);
  return [...entries].flatMap(([entry, isUnmatched]) => {
    const why =
      !cluster.controllers && entry.startsWith('failing')
        ? 'has no effect, since no controller runs (set `controllers`)'
        : isUnmatched && 'names no object that the cluster ever held';
    return why ? [{ kind: 'unfired', message: `\`${entry}\` ${why}` }] : [];
  });
}

function noteMatches(entries: Map<string, Matcher | undefined>, object: KubeObject): void {
  for (const [entry, isMeant] of entries) if (isMeant?.(object)) entries.set(entry, undefined);
}

/** A stalled one still gets its pods: a script that looks for unready pods has to find some. */
function isLiveWorkload({ apiVersion, metadata }: KubeObject): boolean {
  return ['apps/v1', 'batch/v1'].includes(apiVersion) && !metadata.deletionTimestamp;
}

/** Lets the controllers finish their work. */
export async function settle(cluster: Controlled): Promise<Problem[]> {
  try {
    await cluster.controllers?.settle();
    return [];
  } catch (error) {
    if (!(error instanceof NotModelled)) throw error;
    return [{ kind: 'not-modelled', message: `not modelled: ${error.message}` }];
  }
}
