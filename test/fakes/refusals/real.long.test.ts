import fs from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { realBackend } from '../../../harness/backends/real/backend.ts';
import { needs, REAL } from '../../needs.ts';
import { play, recorded, recordingOf } from './play.ts';
import { SETS } from './steps.ts';

// All the steps take about eight minutes. To record them: RECORD=1 npx vitest run test/fakes/refusals/real
const isRecording = Boolean(process.env.RECORD);
const sample = (steps) => steps.filter((_, i) => isRecording || i % 15 === 1);

needs(...REAL, process.env.SEATRIAL_HELM3)('the real clients answer as recorded', () => {
  const backend = realBackend();
  afterAll(() => backend.stop());
  test.for(SETS)('$name', { timeout: 900_000 }, async (set) => {
    const { steps, problems } = await play(backend, { ...set, steps: sample(set.steps) });
    expect(problems).toEqual([]);
    if (isRecording) fs.writeFileSync(recordingOf(set), steps.map((step) => `${JSON.stringify(step)}\n`).join(''));
    else expect(steps).toEqual(sample(recorded(set)));
  });
});
