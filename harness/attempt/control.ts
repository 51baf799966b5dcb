import { NotModelled } from '../../fakes/values/errors.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { namesObject, parseReference } from '../objects/reference.ts';
import type { LiveCluster } from './backend.ts';
import type { Call } from './calls/call.ts';
import { matchesCall } from './calls/match.ts';
import type { Problem } from './problem.ts';
import type { AttemptSpec } from './spec.ts';

type Controlled = Pick<LiveCluster, 'controllers' | 'types'>;

/** Tells the controllers which objects an attempt keeps from them, and which ones fail. */
export function steer(
  cluster: Controlled,
  { stalled = [], failing = [], reactions = [] }: Pick<AttemptSpec, 'stalled' | 'failing' | 'reactions'>,
  calls: Call[],
): void {
  const matcher = (names: string[]) => {
    const references = names.map((name) => parseReference(name, cluster.types));
    return (object: KubeObject) => references.some((reference) => namesObject(reference, object));
  };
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
  const isReactedOn = matcher(reactedOn);
  const isUnready = (object: KubeObject) => stalls.some((holds) => holds(object));
  cluster.controllers?.steer({
    isStalled: (object) => isReactedOn(object) || (isUnready(object) && !isLiveWorkload(object)),
    isUnready,
    isFailing: matcher(failing),
  });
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
