import { expect, test } from 'vitest';
import { liveCluster } from '../live-cluster.ts';
import { job } from '../manifests.ts';

async function finished(manifest, options) {
  const k = await liveCluster([], options);
  await k.apply(manifest);
  await k.settle();
  return k;
}
const conditions = (k) =>
  k.get('jobs', 'once').status.conditions.map(({ type, status, reason }) => `${type} ${status} ${reason}`);

test('a Job completes, and a deleted pod of it does not run again', async () => {
  const k = await liveCluster();
  await k.apply(job('once'));
  await k.kubectl('wait job/once --for=condition=Complete --timeout=15s');
  expect(k.list('pods')).toMatchObject([
    { metadata: { labels: { 'job-name': 'once' } }, status: { phase: 'Succeeded' } },
  ]);
  await k.kubectl('delete pods --all');
  await k.settle();
  expect([k.names('pods'), k.get('jobs', 'once').status.succeeded]).toEqual([[], 1]);
});

test('an indexed Job runs each index once, a few at a time', async () => {
  const k = await liveCluster();
  await k.apply(job('once', { completions: 5, parallelism: 2, completionMode: 'Indexed' }));
  await k.sleep(3);
  expect(k.names('pods')).toHaveLength(2);
  await k.settle();
  const indexes = k.list('pods').map(({ metadata }) => metadata.labels['batch.kubernetes.io/job-completion-index']);
  expect(indexes.sort().join('')).toBe('01234');
  expect(conditions(k)).toContain('Complete True CompletionsReached');
});

test.each([
  ['Never', 'job/default/once', 3],
  ['Never', 'pod/default/once-*', 3],
  ['OnFailure', 'job/default/once', 1],
])('with the restart policy %s, a Job fails when %s is failing', async (policy, entry, failed) => {
  const k = await finished(job('once', { backoffLimit: 2 }, policy), { failing: [entry] });
  expect(conditions(k)).toEqual(['FailureTarget True BackoffLimitExceeded', 'Failed True BackoffLimitExceeded']);
  expect(k.get('jobs', 'once').status.failed).toBe(failed);
});

test('a stalled Job runs into its deadline', async () => {
  const k = await finished(job('once', { activeDeadlineSeconds: 120 }), { stalled: ['job/default/once'] });
  expect(k.get('jobs', 'once').status.active).toBe(1);
  await k.kubectl('wait job/once --for=condition=Failed --timeout=130s');
  expect(conditions(k)).toContain('Failed True DeadlineExceeded');
});

test('a suspended Job has no pod until it is resumed', async () => {
  const k = await finished(job('once', { suspend: true }));
  expect([k.names('pods'), conditions(k)]).toEqual([[], ['Suspended True JobSuspended']]);
  await k.patch('job/once', { spec: { suspend: false } });
  await k.kubectl('wait job/once --for=condition=Complete');
  expect(conditions(k)).toContain('Suspended False JobResumed');
});

test('a short time to live runs out when the cluster settles, and a long one only when its time has passed', async () => {
  expect((await finished(job('once', { ttlSecondsAfterFinished: 0 }))).objects()).toEqual([]);
  const k = await finished(job('once', { ttlSecondsAfterFinished: 300 }));
  await k.sleep(290);
  expect(k.names('jobs')).toEqual(['once']);
  await k.sleep(15);
  expect(k.objects()).toEqual([]);
});

async function started(spec) {
  const k = await liveCluster();
  await k.apply(job('once', spec));
  await k.sleep(7);
  return k;
}

test('a deleted pod counts as failed, and the Job fails only once that pod has stopped', async () => {
  const k = await started({ backoffLimit: 0 });
  await k.kubectl('delete pods --all --wait=false');
  await k.sleep(2);
  expect(conditions(k)).toEqual(['FailureTarget True BackoffLimitExceeded']);
  await k.kubectl('wait job/once --for=condition=Failed');
  expect([k.names('pods'), k.get('jobs', 'once').status.failed]).toEqual([[], 1]);
});

test('a pod that is deleted by force counts as failed, and is replaced within the backoff limit', async () => {
  const k = await started({ backoffLimit: 1 });
  await k.kubectl('delete pods --all --force --grace-period=0');
  await k.kubectl('wait job/once --for=condition=Complete');
  expect(k.get('jobs', 'once').status).toMatchObject({ failed: 1, succeeded: 1 });
});

test('a pod that is deleted the moment it has succeeded still counts', async () => {
  const k = await started({ backoffLimit: 0 });
  await k.kubectl('wait pods --all --for=jsonpath={.status.phase}=Succeeded');
  await k.kubectl('delete pods --all');
  await k.settle();
  expect([k.names('pods'), conditions(k).at(-1)]).toEqual([[], 'Complete True CompletionsReached']);
});

test('a pod that a suspension deletes is no failure', async () => {
  const k = await started({ backoffLimit: 0 });
  await k.patch('job/once', { spec: { suspend: true } });
  await k.settle();
  expect([k.names('pods'), conditions(k)]).toEqual([[], ['Suspended True JobSuspended']]);
});
