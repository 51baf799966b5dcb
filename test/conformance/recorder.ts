import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { withBackend } from '../../harness/backends/open.ts';
import { loadAreas, play } from './scenarios.ts';

/** Resolves to whether all went well: with `check`, whether every recording still stands. */
export function record({ dir, only = '', check = false }) {
  return withBackend('real', async (backend) => {
    const count = { steps: 0, changed: 0, failed: 0 };
    for (const { name, file, scenarios, stateOf } of loadAreas(dir)) {
      const changedBefore = count.changed;
      for (const scenario of scenarios.filter((one) => one.name.includes(only) || name.includes(only))) {
        const { steps, problems } = await play(backend, scenario, stateOf(scenario)).catch((error) => ({
          problems: [error.message],
        }));
        if (problems.length > 0) {
          const stuck = steps?.find(({ exit }) => exit === undefined);
          console.log(`${scenario.name}: NOT RECORDED: ${problems.join('; ')}${stuck ? `, in: ${stuck.run}` : ''}`);
          count.failed += 1;
          continue;
        }
        const changed = steps.filter((step, i) => !isDeepStrictEqual(step, scenario.steps[i]));
        console.log(`${scenario.name}: ${changed.length} of ${steps.length} steps changed`);
        if (check) for (const step of changed) console.log(step);
        count.steps += steps.length;
        count.changed += changed.length;
        scenario.steps = steps;
      }
      if (!check && count.changed > changedBefore) fs.writeFileSync(file, `${stringifyJson(scenarios, 2)}\n`);
    }
    console.log(`${count.steps} steps run, ${count.changed} changed, ${count.failed} scenarios not recorded`);
    return count.steps > 0 && count.failed === 0 && !(check && count.changed > 0);
  });
}
