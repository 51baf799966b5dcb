import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { startCluster } from '../recorder/cluster.ts';
import { outcomeOf } from './outcome.ts';
import { record } from './record.ts';
import { recordingOf, saveRecording } from './recordings.ts';
import { digestOf, SCENARIOS, schedulesOf } from './scenarios/scenarios.ts';

const { KUSTOMIZE_CONTROLLER, HELM_CONTROLLER, FLUX_CRDS, RECORD } = process.env;

const outcomesOf = (ends) => Object.entries(ends).map(([schedule, end]) => [schedule, outcomeOf(end)]);

// kustomize-controller is published only as an image, so CI has none either.
describe.skipIf(!KUSTOMIZE_CONTROLLER)(
  'the real kustomize-controller does what is recorded',
  { timeout: 900_000 },
  () => {
    let cluster;
    beforeAll(async () => void (cluster = await startCluster(HELM_CONTROLLER, FLUX_CRDS, KUSTOMIZE_CONTROLLER)));
    afterAll(() => cluster?.stop());

    for (const scenario of SCENARIOS) {
      test.concurrent(scenario.title, async (context) => {
        const [forward, ...others] = await Promise.all(
          schedulesOf(scenario).map(async (schedule) => [schedule, await record(cluster, scenario, schedule, context)]),
        );
        const differs = ([, end]) => !isDeepStrictEqual(outcomeOf(end), outcomeOf(forward[1]));
        const ends = Object.fromEntries([forward, ...others.filter(differs)]);
        if (RECORD) saveRecording(scenario, { digest: digestOf(scenario), ends });
        context.expect(outcomesOf(ends)).toEqual(outcomesOf(recordingOf(scenario).ends));
      });
    }
  },
);
