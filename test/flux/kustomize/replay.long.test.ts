import { test } from 'vitest';
import { needs } from '../../needs.ts';
import { replay } from './replay.ts';
import { SCENARIOS } from './scenarios/scenarios.ts';

needs(
  'flux',
  'helm',
  'git',
)('a rehearsal ends as with kustomize-controller 1.9.4', () => {
  for (const scenario of SCENARIOS) test(scenario.title, () => replay(scenario));
});
