import { afterAll, expect, test } from 'vitest';
import { realBackend } from '../../../../harness/backends/real/backend.ts';
import { SCENARIOS } from '../../../conformance/replay.ts';
import { play } from '../../../conformance/scenarios.ts';
import { needs, REAL } from '../../../needs.ts';

// The quick tests hold the fake to the same recordings.
needs(...REAL)('the real kube-controller-manager', () => {
  const real = realBackend();
  afterAll(() => real.stop());

  test.for(SCENARIOS.filter(({ name }) => name.startsWith('volumes/')))(
    'does as recorded in $name',
    async (scenario) => {
      expect((await play(real, scenario, scenario.state)).steps).toEqual(scenario.steps);
    },
  );
});
