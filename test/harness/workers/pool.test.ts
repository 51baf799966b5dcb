import { afterEach, expect, test, vi } from 'vitest';
import { workersFor } from '../../../harness/workers/pool.ts';
import { needs } from '../../needs.ts';
import { project, ROOT } from '../../project.ts';

afterEach(() => vi.unstubAllEnvs());

test.each([
  [3900, 16, 0],
  [4000, 16, 2],
  [11_000, 16, 5],
  [60_000, 4, 4],
  [60_000, 1, 0],
])('%i ms of work and %i jobs get %i workers', (work, jobs, workers) => {
  expect(workersFor(work, jobs)).toBe(workers);
});

/** Whether a trial lives in a worker, once some items of work have each kept the main process busy for a while. */
async function usesWorker({ items, busyMs, jobs }) {
  vi.resetModules();
  vi.stubEnv('SEATRIAL_WORKERS', '');
  vi.doMock('../../../harness/system/jobs.ts', async (original) => ({ ...(await original()), DEFAULT_JOBS: 4 }));
  const { inWorkers, withScriptTrial } = await import('../../../harness/workers/pool.ts');
  const { fakeBackend } = await import('../../../harness/backends/fake/backend.ts');
  vi.doUnmock('../../../harness/system/jobs.ts');
  vi.resetModules();
  let done = 0;
  const utilisation = vi
    .spyOn(performance, 'eventLoopUtilization')
    .mockImplementation(() => ({ active: ++done * busyMs }));
  await inWorkers(Array.from({ length: items }), jobs, async () => {});
  utilisation.mockRestore();
  const open = vi.spyOn(fakeBackend, 'open');
  const script = { inline: 'kubectl create cm made' };
  const { after } = await withScriptTrial(fakeBackend, { state: [] }, (trial) => trial.attempt({ script }));
  expect(after.map(({ metadata }) => metadata.name)).toContain('made');
  return open.mock.calls.length === 0;
}

test.each([
  ['many short runs get', { items: 1000, busyMs: 10, jobs: 2 }, true],
  ['a few long runs get', { items: 10, busyMs: 500, jobs: 2 }, true],
  ['a few short runs get no', { items: 100, busyMs: 10, jobs: 2 }, false],
  ['one job gets no', { items: 1000, busyMs: 10, jobs: 1 }, false],
])('%s workers', async (_, work, isWanted) => {
  expect(await usesWorker(work)).toBe(isWanted);
});

const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { plural: 'widgets', singular: 'widget', kind: 'Widget', shortNames: ['wg'] },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
};
const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { namespace: 'a', name: 'w' } };
const owned = (name, apiVersion, kind) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'a', name, ownerReferences: [{ apiVersion, kind, name: 'gone', uid: `uid-of-${kind}` }] },
});
const inline = (text) => ({ script: { inline: text } });

// The first word of each name is how the case ends.
const CASES = [
  {
    name: 'passed with a type that the script adds',
    ...inline(
      `kubectl apply -f - <<<'${JSON.stringify(crd)}'; kubectl create ns a; kubectl apply -f - <<<'${JSON.stringify(widget)}'`,
    ),
    expect: { objects: { 'wg/a/w': 'present' } },
  },
  {
    name: 'passed with a type that the script deletes',
    state: [crd, widget],
    controllers: 'all',
    ...inline('kubectl delete crd widgets.example.com'),
    expect: { objects: { 'wg/a/w': 'absent' } },
  },
  {
    name: 'passed with an owner that is gone, and one that is unknown',
    state: [owned('orphan', 'v1', 'ConfigMap'), owned('unknown', 'apps/v1', 'Deployment')],
    controllers: 'all',
    ...inline('kubectl get cm -n a -o name'),
    expect: { stdout: 'configmap/unknown' },
  },
  {
    name: 'passed with files and a cluster that attempts share',
    files: { in: 'x' },
    attempts: [
      inline('kubectl create cm c --from-file="$SEATRIAL_FILES/in"'),
      { ...inline('kubectl get cm c -o name >"$SEATRIAL_FILES/out"'), expect: { files: { out: 'configmap/c' } } },
    ],
  },
  {
    name: 'failed with a wrong value',
    state: [{ release: 'a/db', values: { size: 1 } }],
    ...inline(`kubectl patch hr db -n a --type merge -p '{"spec":{"values":{"size":9007199254740993}}}'`),
    expect: { untouched: ['hr/a/db'] },
  },
  {
    name: 'failed with a forbidden flag in another spelling',
    ...inline('helm list -A'),
    expect: { calls: [{ args: '--all-namespaces', times: 0 }] },
  },
  { name: 'failed with a call that is not modelled', ...inline('kubectl explain pods || true') },
  { name: 'failed with an idle entry of stalled', controllers: 'all', stalled: ['deploy/a/none'], ...inline('true') },
  { name: 'failed with bad input', script: 'missing' },
];

test('cases end alike in workers and in the main process', async () => {
  const { seatrial } = project({ 'a.case.yaml': { cases: CASES } });
  const [alone, inWorkers] = await Promise.all(
    ['0', '2'].map(async (SEATRIAL_WORKERS) => {
      const { stdout, stderr, exitCode } = await seatrial(['run', '-j3', '-Fjson', 'a.case.yaml'], {
        env: { SEATRIAL_WORKERS },
      });
      return { exitCode, stderr, cases: JSON.parse(stdout).cases.map(({ durationMs, ...rest }) => rest) };
    }),
  );
  expect(alone.cases.map(({ status, message }) => (status === 'passed' ? status : message))).toEqual(
    CASES.map(({ name }) => (name.startsWith('passed') ? 'passed' : expect.stringContaining('a.case.yaml'))),
  );
  expect(inWorkers).toEqual(alone);
});

test('a probe finds the same in workers and in the main process', async () => {
  const script = `#!/bin/bash\nkubectl label hr db -n a moved=yes || true\nkubectl create cm done`;
  const { seatrial } = project({ script, 'state.yaml': { release: 'a/db' } });
  const args = ['probe', '--state=state.yaml', '--only=fault,kill', '-Fjson', '--', './script'];
  const [alone, inWorkers] = await Promise.all(
    ['0', '2'].map(async (SEATRIAL_WORKERS) =>
      JSON.parse((await seatrial(args, { env: { SEATRIAL_WORKERS } })).stdout),
    ),
  );
  expect(alone.findings.length).toBeGreaterThan(0);
  expect(inWorkers).toEqual(alone);
});

needs('ps')('a worker that dies', () =>
  test('ends the run with an error', async () => {
    // The script's parent is the launcher, whose parent is the worker.
    const { seatrial } = project({
      'a.case.yaml': {
        cases: [{ name: 'a', ...inline(`kill -KILL $(ps -o ppid= -p $PPID); tail -f /dev/null`), expect: { exit: 0 } }],
      },
    });
    const { exitCode, stderr } = await seatrial(['run', 'a.case.yaml'], { env: { SEATRIAL_WORKERS: '1' } });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('a worker has ended (SIGKILL)')]);
  }),
);

test('a number of workers that is no number is refused', async () => {
  const env = { SEATRIAL_WORKERS: 'many' };
  const { exitCode, stdout } = await project().seatrial(['run', `${ROOT}/cases/2-chart-source.case.yaml`], { env });
  expect([exitCode, stdout]).toEqual([2, expect.stringContaining('SEATRIAL_WORKERS must be a whole number')]);
});
