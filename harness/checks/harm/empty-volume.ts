import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { quote } from '../../../fakes/shim/scripts.ts';
import { distinct } from '../../../fakes/values/groups.ts';
import { equal, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { objectsAt, textAt, valueAt } from '../../../fakes/values/paths.ts';
import { commandOf, type Mount } from '../../objects/mounts.ts';
import { objectName } from '../../objects/reference.ts';
import { kubectlOn } from '../../timeline/commands.ts';
import type { Timeline } from '../../timeline/timeline.ts';
import { type Check, countingObjects, NOTE } from '../check.ts';
import { templateChange } from '../notices/restarts.ts';
import { moverOf } from './data-movers.ts';
import { type LeftBehind, leftBehind, placeOnClaim } from './left-behind.ts';

const MOVES = /\b(mv|rsync)\b/;

export const emptyVolume: Check = {
  type: 'empty-volume',
  severity: 'error',
  title: 'Data left behind',
  label: 'Left behind',
  summary: 'A claim survives, but its workload returns on a new claim, in another folder of it, or with no mount.',
  advice: 'Point the chart at the old claim, or copy the data.',
  clause: countingObjects('claim has its data left behind', 'claims have their data left behind'),
  run(timeline) {
    const targetOf = ({ claim, now }: LeftBehind) => `${claim.metadata.namespace}/${now?.claimName}`;
    const firsts = new Set(distinct(leftBehind(timeline), targetOf));
    return leftBehind(timeline).map((found) => {
      const { claim, workload } = found;
      const about = { objects: [claim], ...templateChange(timeline, workload) };
      const mover = moverFor(found, timeline);
      if (mover) return { ...about, type: NOTE.type, message: `${mover} is taken to move its data` };
      const [how, mend] = wordsFor(found, firsts.has(found));
      return { ...about, message: `${objectName(claim)}: ${objectName(workload)} ${how}`, mend };
    });
  },
};

/** To mount both claims says enough. Within one claim, a backup or a script that ran before moves nothing. */
function moverFor({ old, claim, workload, now }: LeftBehind, timeline: Timeline): string | undefined {
  if (!now) return undefined;
  const formers = objectsAt(old.workload, 'spec.template.spec.initContainers').map(commandOf);
  const isMover = (words: string, container: JsonObject) =>
    now.claim !== claim || (MOVES.test(words) && !formers.some((each) => equal(each, commandOf(container))));
  return moverOf(timeline, workload, [old.claimName, now.claimName], isMover);
}

/** A new claim can take only one volume, so only the first claim that leads to it can be handed over. */
function wordsFor(found: LeftBehind, isFirst: boolean): [how: string, mend: string] {
  const { old, claim, workload, now, folders } = found;
  const [from, to] = folders ?? [old.path, now?.path ?? old.path];
  const place = placeOnClaim(old, from);
  const mend = `mount ${place ? `the subPath ${place.slice(1)} of ` : ''}${objectName(claim)} at ${to} in ${objectName(workload)}`;
  if (!now) return [`returns with no claim at ${to}`, mend];
  if (now.claim === claim)
    return [`looks for its data in ${placeOnClaim(now, to) || '/'} of the claim, but it is in ${place || '/'}`, mend];
  const how = `returns on the new, empty claim ${now.claimName}`;
  if (!isFirst) return [how, `copy what is still needed from ${objectName(claim)} to ${now.claimName}`];
  return [how, takesVolume(found, now) ? handOver(found, now) : mend];
}

/** Whether the new claim would bind to the old volume, and find the data where it is. */
function takesVolume({ old, claim, folders }: LeftBehind, now: Mount): boolean {
  const request = (each: KubeObject | undefined) =>
    ['storageClassName', 'accessModes', 'resources.requests'].map((field) => valueAt(each, `spec.${field}`) ?? null);
  const isSamePlace = !folders && old.path === now.path && old.subPath === now.subPath;
  return (
    isSamePlace &&
    (old.ordinal ?? 0) === (now.ordinal ?? 0) &&
    textAt(claim, 'spec.volumeName') !== '' &&
    equal(request(claim), request(now.claim))
  );
}

/** Stops the workload, which the upgrade makes again, and reserves the volume for the new claim. */
function handOver({ old, claim }: LeftBehind, now: Mount): string {
  const patch = (spec: JsonObject) =>
    `kubectl patch persistentvolume "$volume" --type=merge -p ${quote(stringifyJson({ spec }))}`;
  return [
    `volume=$(${kubectlOn('get', claim, '-o', 'jsonpath={.spec.volumeName}')})`,
    patch({ persistentVolumeReclaimPolicy: 'Retain' }),
    kubectlOn('delete', old.workload, '--ignore-not-found'),
    kubectlOn('delete', claim),
    patch({ claimRef: { name: now.claimName, uid: null, resourceVersion: null } }),
  ].join(' && ');
}
