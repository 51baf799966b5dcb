import { needs } from '../../needs.ts';
import { replay } from './replay.ts';
import { SETS } from './steps.ts';

needs('helm', process.env.SEATRIAL_HELM3)('with a chart', () =>
  replay(SETS.filter(({ rendersChart }) => rendersChart)),
);
