import { test } from 'vitest';
import { needs } from '../../../needs.ts';
import { VERSIONS } from './pairs.ts';
import { checkFindings, rehearse } from './rehearsal.ts';

// The long test has them all, and compares each with a real cluster.
const QUICK = /^(a custom resource that owns|the chart is renamed:|a selector changes)/;

needs('helm')('a rehearsed upgrade', () => {
  for (const version of VERSIONS.filter(({ title }) => QUICK.test(title)))
    test(version.title, async (context) => checkFindings(version, await rehearse(version, context), context));
});
