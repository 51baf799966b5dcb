import { expect, test } from 'vitest';
import { failing, passing } from '../../verdicts.ts';

// The recorded scenarios have no controllers, so waits that end are tested with reactions.

const clock = '2030-01-01T00:00:00Z';
const labels = { app: 'web' };
const rolledOut = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1 };
const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', namespace: 't', generation: 1 },
  spec: {
    replicas: 1,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web:1' }] } },
  },
  status: rolledOut,
};

test('rollout status prints a line for each change until the rollout is done', async () => {
  const after = { verb: 'rollout restart' };
  const reactions = [
    { after, delay: 10, patch: { status: { observedGeneration: 2, availableReplicas: 0 } } },
    { after, delay: 40, patch: { status: { availableReplicas: 1 } } },
  ];
  const run = 'kubectl -n t rollout restart deploy/web >/dev/null; kubectl -n t rollout status deploy/web; date +%T';
  const lines = [
    'Waiting for deployment spec update to be observed...',
    'Waiting for deployment "web" rollout to finish: 0 of 1 updated replicas are available...',
    'deployment "web" successfully rolled out',
    '00:00:40\n',
  ];
  const keys = { run, reactions, clock, state: [deployment], expect: { stdout: { exactly: lines.join('\n') } } };
  expect(await passing(keys)).toBe('passed');
});

test('scale --timeout waits for the status to follow', async () => {
  const reactions = [{ after: { verb: 'scale' }, delay: 20, patch: { status: { replicas: 2 } } }];
  const run = 'kubectl -n t scale deploy/web --replicas 2 --timeout 1m; date +%T';
  const stdout = { exactly: 'deployment.apps/web scaled\n00:00:20\n' };
  expect(await passing({ run, reactions, clock, state: [deployment], expect: { stdout } })).toBe('passed');
});

test('wait --for=create and --for=delete end when the object comes and goes', async () => {
  const create = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c', namespace: 't' } };
  const after = { verb: 'label' };
  const reactions = [
    { after, delay: 5, create },
    { after, delay: 25, object: 'cm/t/c', delete: true },
  ];
  const run = `kubectl -n t label hr a x=1 >/dev/null
    for goal in create delete; do kubectl -n t wait cm/c --for $goal; date +%T; done`;
  const stdout = { exactly: 'configmap/c condition met\n00:00:05\nconfigmap/c condition met\n00:00:25\n' };
  expect(await passing({ run, reactions, clock, expect: { stdout } })).toBe('passed');
});

test('the objects of one wait share its timeout', async () => {
  const run = 'kubectl -n t wait hr --all --for condition=Ready --timeout 5m || date +%T';
  expect(await passing({ run, clock, expect: { stdout: '00:05:00' } })).toBe('passed');
});

test.each([
  ['kubectl -n t delete hr b', 'not modelled'],
  ['kubectl -n t wait hr a --for condition=Ready --timeout -1s', 'not modelled'],
])('%s, which would never end, fails the case', async (run, message) => {
  expect(await failing({ run: `${run} || true` })).toContain(message);
});

test('a List that kubectl itself may refuse whole is not applied in part without a word', async () => {
  const item = (name, more) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, ...more });
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [item('a'), item('b', { spec: {} })] });
  expect(await failing({ run: `echo '${list}' | kubectl apply -f - || true` })).toContain('own check of a List');
});
