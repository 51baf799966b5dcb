import { test } from 'vitest';
import { needs } from '../../needs.ts';
import { replay } from './replay.ts';
import { SCENARIOS } from './scenarios/scenarios.ts';

// The long test has them all.
const QUICK =
  /^(an object has an unknown field$|kubectl annotates a claim|two Kustomizations hold a claim, and the first)/;

needs(
  'flux',
  'helm',
  'git',
)('a rehearsal ends as with kustomize-controller 1.9.4', () => {
  for (const scenario of SCENARIOS.filter(({ title }) => QUICK.test(title)))
    test(scenario.title, () => replay(scenario));
});
