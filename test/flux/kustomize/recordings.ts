import fs from 'node:fs';
import path from 'node:path';
import { SCENARIOS } from './scenarios/scenarios.ts';

const FILE = path.join(import.meta.dirname, '1.9.4.json');

const read = () => JSON.parse(fs.readFileSync(FILE, 'utf8'));

/** The scenario's digest, and its end on each schedule. An end that is the same as `forward` is left out. */
export const recordingOf = (scenario) => read()[scenario.title];

export function saveRecording(scenario, recording) {
  const all = { ...read(), [scenario.title]: recording };
  fs.writeFileSync(FILE, JSON.stringify(Object.fromEntries(SCENARIOS.map(({ title }) => [title, all[title]]))));
}
