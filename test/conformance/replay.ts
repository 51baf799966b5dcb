import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { fakeBackend } from '../../harness/backends/fake/backend.ts';
import { loadAreas, play } from './scenarios.ts';

/** Every recorded scenario, with its fixtures read in. */
export const SCENARIOS = loadAreas(fileURLToPath(new URL('scenarios', import.meta.url))).flatMap(
  ({ scenarios, stateOf }) => scenarios.map((scenario) => ({ ...scenario, state: stateOf(scenario) })),
);

/** The fake helm leaves rendering a chart to the real one. */
export const rendersChart = ({ steps }) =>
  steps.some(({ run }) => /\bhelm\b.* (install|upgrade|template|show)\b/.test(run));

/** Adds a test for each scenario: the fakes must answer as the real programs did. */
export function replay(scenarios) {
  for (const scenario of scenarios) {
    test.concurrent(scenario.name, async () => {
      const { steps, problems } = await play(fakeBackend, scenario, scenario.state);
      expect(steps).toEqual(scenario.steps);
      expect(problems).toEqual([]);
    });
  }
}
