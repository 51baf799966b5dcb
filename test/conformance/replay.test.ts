import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { fakeBackend } from '../../harness/backends/fake/backend.ts';
import { needs } from '../needs.ts';
import { loadAreas, play } from './scenarios.ts';

/** The fake helm leaves rendering a chart to the real one. */
const RENDERS = /\bhelm\b.* (install|upgrade|template|show)\b/;

for (const { name, scenarios, stateOf } of loadAreas(fileURLToPath(new URL('scenarios', import.meta.url)))) {
  describe.concurrent(name, () => {
    for (const scenario of scenarios) {
      const replay = () =>
        test(scenario.name, async () => {
          const { steps, problems } = await play(fakeBackend, scenario, stateOf(scenario));
          expect(steps).toEqual(scenario.steps);
          expect(problems).toEqual([]);
        });
      const helm = scenario.helm === 3 ? process.env.SEATRIAL_HELM3 : (process.env.SEATRIAL_HELM4 ?? 'helm');
      if (scenario.steps.some(({ run }) => RENDERS.test(run))) needs(helm)('with a real helm', replay);
      else replay();
    }
  });
}
