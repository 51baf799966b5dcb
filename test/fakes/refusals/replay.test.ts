import { expect, test } from 'vitest';
import { VERBS as HELM } from '../../../fakes/helm/verbs.ts';
import { VERBS as KUBECTL } from '../../../fakes/kubectl/verb-table.ts';
import { NOT_MODELLED } from '../../../fakes/kubectl/verbs/unmodelled.ts';
import { replay } from './replay.ts';
import { SETS } from './steps.ts';

replay(SETS.filter(({ rendersChart }) => !rendersChart));

test('every modelled verb that sends a request is recorded under a fault', () => {
  const runs = SETS.flatMap(({ steps }) => steps.filter(({ fault }) => fault).map(({ run }) => run));
  const verbs = [
    ...Object.entries(KUBECTL).map(([name, verb]) => [`kubectl ${name.replace('poddisruptionbudget', 'pdb')}`, verb]),
    ...[...HELM].map(([name, verb]) => [`helm ${name}`, verb]),
  ];
  const missing = verbs
    .filter(([, { effect, summary }]) => effect !== 'none' && summary !== NOT_MODELLED)
    .map(([name]) => name)
    .filter((name) => !runs.some((run) => `${run} `.startsWith(`${name} `)));
  // Two only read discovery, which no fault strikes. The third needs a key pair, and sends what the other Secrets do.
  expect(missing).toEqual(['kubectl api-resources', 'kubectl api-versions', 'kubectl create secret tls']);
});
