import { NotModelled } from '../../../values/errors.ts';
import { objectsAt } from '../../../values/paths.ts';
import { equal, type JsonObject } from '../../../values/json.ts';
import type { World } from '../../../tool.ts';
import type { Query } from '../../targets/query.ts';
import type { Call } from '../../verb.ts';
import type { Found } from '../../targets/visit.ts';
import { editPodSpecs, type Wording } from './pod-specs.ts';

/** Gives the fields to set in each container. What it adds to `errors` fails the call, but not the other changes. */
type Edit = (containers: JsonObject[], found: Found, errors: Error[]) => (container: JsonObject) => JsonObject;

export function editContainers(call: Call, world: World, query: Query, wording: Wording, edit: Edit): Promise<void> {
  return editPodSpecs(call, world, query, {
    ...wording,
    patch(spec, found, errors) {
      const lists = ['containers', 'initContainers'].map((key) => [key, objectsAt(spec, key)] as const);
      const change = edit(
        lists.flatMap(([, containers]) => containers),
        found,
        errors,
      );
      const changed = lists.flatMap(([key, containers]): [string, JsonObject[]][] => {
        const edited = containers.map((container) => ({ ...container, ...change(container) }));
        return equal(edited, containers) ? [] : [[key, [...edited, { $patch: 'replace' }]]];
      });
      return changed.length > 0 ? Object.fromEntries(changed) : undefined;
    },
  });
}

/** The containers that `--containers` names. */
export function containerFilter({ flags }: Call): (container: JsonObject) => boolean {
  const wanted = flags.string('containers', '*');
  return ({ name }) => wanted === '*' || name === wanted;
}

export function checkContainerFilter({ command, flags }: Call): void {
  if (/.\*|\*./.test(flags.string('containers'))) throw new NotModelled(`a pattern in ${command} --containers`);
}
