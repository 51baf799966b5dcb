import { expect, test } from 'vitest';
import { runCases } from '../../../harness/index.ts';
import { job } from '../../fakes/controllers/manifests.ts';
import { project } from '../../project.ts';

const files = { 'job.json': job('once'), 'create.sh': '#!/bin/bash\nkubectl create -f "$(dirname "$0")/job.json"\n' };

test.each([
  ['a Job that the script makes', { failing: ['job/default/once'] }, undefined],
  ['a pod of that Job', { stalled: ['pod/default/once-*'] }, undefined],
  ['a Job of a later attempt', { failing: ['job/default/once'], attempts: [{ script: 'idle.sh' }, {}] }, undefined],
  ['a misspelt name', { failing: ['job/default/onec'] }, '`failing: job/default/onec` names no object'],
  ['a misspelt type', { stalled: ['jbo/default/once'] }, '`stalled: jbo/default/once` names no object'],
  [
    'nothing in an earlier attempt',
    { attempts: [{ script: 'idle.sh', stalled: ['job/a/b'] }, {}] },
    'job/a/b` names no',
  ],
  ['a Job while no controller runs', { failing: ['job/default/once'], controllers: 'none' }, 'no controller runs'],
  [
    'a Job while its controllers are off',
    { failing: ['job/default/once'], controllers: ['deletion'] },
    'the workloads controllers do not run',
  ],
  [
    'a kind that cannot fail',
    { state: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' } }], failing: ['cm/default/c'] },
    'only a Job, a workload',
  ],
  ['a Job, from one call on', { stalled: [{ object: 'job/default/once', from: { verb: 'patch' } }] }, undefined],
  [
    'nothing, from one call on',
    { stalled: [{ object: 'job/default/onec', from: { verb: 'create' } }] },
    'onec` names no object',
  ],
  [
    'a Job, from a call that cannot be',
    { stalled: [{ object: 'job/default/once', from: { verb: 'ptach' } }] },
    'nothing can set off',
  ],
])('an entry that names %s', async (_, keys, error) => {
  const spec = { name: 'steered', script: 'create.sh', controllers: 'all', ...keys };
  const { folder } = project({ ...files, 'idle.sh': '#!/bin/bash\n', 'a.case.yaml': { cases: [spec] } });
  const [outcome] = await runCases([`${folder}/a.case.yaml`]);
  if (error) expect(JSON.stringify(outcome)).toContain(error);
  expect(outcome.status === 'passed').toBe(!error);
});
