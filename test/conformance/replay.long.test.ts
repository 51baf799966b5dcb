import { needs } from '../needs.ts';
import { rendersChart, replay, SCENARIOS } from './replay.ts';

const rendering = SCENARIOS.filter(rendersChart);

needs(process.env.SEATRIAL_HELM3)('with a real helm 3', () => replay(rendering.filter(({ helm }) => helm === 3)));
needs(process.env.SEATRIAL_HELM4 ?? 'helm')('with a real helm 4', () =>
  replay(rendering.filter(({ helm }) => helm !== 3)),
);
