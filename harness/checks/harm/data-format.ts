import { replicasOf } from '../../../fakes/controllers/workloads/workload.ts';
import { distinct } from '../../../fakes/values/groups.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { textAt } from '../../../fakes/values/paths.ts';
import { type Mount, mountsIn } from '../../objects/mounts.ts';
import { identity, objectName } from '../../objects/reference.ts';
import { type Check, countingObjects, NOTE, type Observation } from '../check.ts';
import { templateChange } from '../notices/restarts.ts';
import { isLower } from '../notices/versions.ts';
import { moverOf } from './data-movers.ts';
import { type Server, serverIn } from './databases.ts';

/** A hook that is only named for its event converts nothing. */
const CONVERTS = /(?<!(pre|post)-)upgrade/i;

export const dataFormat: Check = {
  type: 'data-format',
  severity: 'error',
  title: 'Data that cannot be opened',
  label: 'Wrong format',
  summary: "A known database's image moves to a version that cannot open the data on its claim.",
  advice: "Pin the old image, or run the database's own upgrade.",
  clause: countingObjects('database cannot open its data', 'databases cannot open their data'),
  run(timeline) {
    const serversIn = (objects: KubeObject[]) =>
      [...mountsIn(objects).values()].flat().flatMap((mount) => {
        const server = serverIn(mount.container);
        return server?.version && !mount.isReadOnly ? { ...server, mount } : [];
      });
    const formers = new Map(serversIn(timeline.whole.before).map((each) => [storageOf(each.mount), each]));
    const found = serversIn(timeline.whole.after).flatMap((now): Observation[] => {
      const old = formers.get(storageOf(now.mount));
      const { workload, claimName } = now.mount;
      // A template with no replicas and no claims has never had data.
      const obstacle = old && (old.mount.claim || replicasOf(old.mount.workload) > 0) && obstacleOf(old, now);
      if (!obstacle) return [];
      const [name, from, to] = [
        objectName(workload),
        ...[old, now].map((each) => `${each.database.name} ${each.version}`),
      ];
      const about = { objects: [workload], ...templateChange(timeline, workload) };
      const mover = moverOf(timeline, workload, [claimName], (words) => CONVERTS.test(words));
      if (mover)
        return [{ ...about, type: NOTE.type, message: `${mover} is taken to convert the data of ${from} for ${to}` }];
      const mend = obstacle.step
        ? `upgrade ${name} to ${now.database.name} ${obstacle.step} first`
        : `keep ${name} on ${textAt(old.mount.container, 'image')}, or dump its data and restore it on a new claim`;
      return [{ ...about, message: `${name}: ${to} cannot open the data of ${from} on the claim ${claimName}`, mend }];
    });
    return distinct(found, ({ objects }) => identity(objects[0]!));
  },
};

/** Equal for the same data, even if its volume was given to another claim. A claim that is made anew has none. */
function storageOf({ claim, claimName, workload }: Mount): string {
  return textAt(claim, 'spec.volumeName') || `${workload.metadata.namespace}/${claimName}/${claim?.metadata.uid}`;
}

/** Undefined if the data can be opened. `step` is the version to go to first, if that helps. */
export function obstacleOf(old: Server, now: Server): { step?: string } | undefined {
  const { formats = [], digits = 0, isBoundToFormat, needs = {}, forkedBefore = {} } = now.database;
  // A short tag floats, so `8` has reached `8.0`, and may have reached `8.4`.
  const hasReached = (version: string, mark: string) => !isLower(`${version}.0.0`, mark);
  const crosses = (low: Server, high: Server) =>
    formats.some((mark) => isLower(low.version, mark) && hasReached(high.version, mark));
  if (old.database !== now.database) {
    const mark = forkedBefore[old.database.name];
    return mark && hasReached(old.version, mark) ? {} : undefined;
  }
  const series = ({ version }: Server) => version.split('.').slice(0, digits).join('.');
  if (isLower(series(now), series(old)) || crosses(now, old) || (isBoundToFormat && crosses(old, now))) return {};
  const [, step] =
    Object.entries(needs).find(([mark, oldest]) => hasReached(now.version, mark) && isLower(old.version, oldest)) ?? [];
  return step ? { step } : undefined;
}
