import { BUILT_IN_TYPES } from '../../../../fakes/cluster/types/built-in.ts';
import { isDeletion, type Effect } from '../../../../fakes/controllers/controller.ts';
import { isHelmRelease } from '../../../../fakes/controllers/flux/helm-release.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import { groupOf, objectName } from '../../../objects/reference.ts';
import type { KnownTypes } from '../../../state/known-types.ts';
import type { Observation } from '../result/document.ts';

const CLAIMS = 'persistentvolumeclaims';
const HOLDERS = ['Namespace', 'CustomResourceDefinition', 'StatefulSet'];

/**
 * The deletions that may take claims with them, where the state has none to show it. A script means what it
 * deletes, so that is only a note. Nobody asked for what Flux deletes, so that makes the rehearsal inconclusive.
 */
export function describeUnseenClaims(effects: Effect[], knownTypes: KnownTypes): Observation[] {
  if (knownTypes.knows({ type: CLAIMS })) return [];
  return effects.filter(isDeletion).flatMap(({ before, origin }): Observation[] => {
    if (before === undefined || !mayHoldClaims(before) || (origin !== 'flux' && origin !== 'call')) return [];
    const message = `the snapshot lacks ${CLAIMS}, so it cannot show what data goes with this deletion (use snapshot --upgrade)`;
    return [{ type: origin === 'flux' ? 'inconclusive' : 'note', message, objects: [objectName(before)] }];
  });
}

function mayHoldClaims(object: KubeObject): boolean {
  const isBuiltIn = BUILT_IN_TYPES.some(({ group }) => group === groupOf(object));
  return isBuiltIn ? HOLDERS.includes(object.kind) : !isHelmRelease(object);
}
