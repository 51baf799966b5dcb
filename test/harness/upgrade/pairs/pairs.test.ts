import { test } from 'vitest';
import { needs } from '../../../needs.ts';
import { deployment, keepLive, settings } from './objects.ts';
import { VERSIONS, versionsOf } from './pairs.ts';
import { checkFindings, rehearse } from './rehearsal.ts';

// The long test has them all, and compares each with a real cluster.
const QUICK = /^(a kept claim .* sorts last|the chart is renamed:|a selector changes)/;

const web = (image) =>
  deployment({ pod: { containers: [{ name: 'main', image, envFrom: [{ configMapRef: { name: 'settings' } }] }] } });

/** No pod runs on the real side, so it cannot show these. */
const WITH_PODS = versionsOf({
  'new pods need a ConfigMap that leaves the chart': {
    old: [web('shop:1'), settings()],
    new: [web('shop:2')],
    faulty: { fails: ['app', /^timeout waiting for Deployment\/NS\/web: its new pods need ConfigMap\/NS\/settings/] },
    mended: { migration: keepLive('configmap/settings') },
  },
});

needs('helm')('a rehearsed upgrade', () => {
  for (const version of [...VERSIONS.filter(({ title }) => QUICK.test(title)), ...WITH_PODS])
    test(version.title, async (context) => checkFindings(version, await rehearse(version, context), context));
});
