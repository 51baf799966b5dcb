import { stringify } from 'yaml';
import { digest } from '../../../../fakes/values/digest.ts';
import { APPLYING } from './applying.ts';
import { BUILDING } from './building.ts';
import { namespace } from './objects.ts';
import { ORDERING } from './ordering.ts';
import { PRUNING } from './pruning.ts';

/**
 * Each has `old`, and may have the other keys:
 *
 * - `old`, `new`: the repository at two revisions, as the objects in each folder or file. The root applies `cluster`.
 * - `migration`: kubectl calls between the two.
 * - `charts`: by version, the objects of the chart `store`.
 * - `blocksPods`: new pods cannot start. A rehearsal fails for that, although Flux may not notice.
 * - `mistake`: how a rehearsal refuses the new files, which Flux cannot build.
 * - `startsBackward`: the old revision comes up in the reverse order.
 */
export const SCENARIOS = Object.entries({ ...BUILDING, ...APPLYING, ...PRUNING, ...ORDERING }).map(
  ([title, scenario], i) => ({ title, namespace: `fleet-${i}`, ...scenario }),
);

const yamlOf = (objects) => objects.map((each) => stringify(each, { aliasDuplicateObjects: false })).join('---\n');

/** The repository in old/ and new/, the charts in charts/VERSION/, and migration.sh. */
export function filesOf({ old, new: next = old, charts = {}, migration = '' }) {
  const revision = (side, folders) =>
    Object.entries({ 'cluster/namespace.yaml': [namespace('NS')], ...folders }).map(([name, objects]) => [
      `${side}/${name.endsWith('.yaml') ? name : `${name}/objects.yaml`}`,
      yamlOf(objects),
    ]);
  return Object.fromEntries([
    ...revision('old', old),
    ...revision('new', next),
    ...Object.entries(charts).flatMap(([version, objects]) => [
      [`charts/${version}/store/Chart.yaml`, yamlOf([{ apiVersion: 'v2', name: 'store', version }])],
      [`charts/${version}/store/templates/objects.yaml`, yamlOf(objects)],
    ]),
    ['migration.sh', migration],
  ]);
}

/**
 * A new revision wakes all Kustomizations at once. Going `forward`, the root is first and the others follow by name, and
 * `backward` is the reverse. A `prompt` Flux reconciles the old revision once more after the migration, and then goes forward.
 */
export const schedulesOf = (scenario) => [
  'forward',
  ...(scenario.new ? ['backward'] : []),
  ...(scenario.new && scenario.migration ? ['prompt'] : []),
];

/** Ties a recording to what was run. */
export const digestOf = (scenario) => digest(JSON.stringify([filesOf(scenario), scenario.startsBackward]), 8);
