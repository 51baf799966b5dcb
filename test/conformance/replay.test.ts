import { rendersChart, replay, SCENARIOS } from './replay.ts';

replay(SCENARIOS.filter((scenario) => !rendersChart(scenario)));
