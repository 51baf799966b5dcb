import { expect, test } from 'vitest';
import { needs } from '../../../needs.ts';
import { bump, chart, claim, hr } from '../charts.ts';

const web = (claimName) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: c, image: i}]
      volumes: [{name: v, persistentVolumeClaim: {claimName: ${claimName}}}]
`;
const JOB = `{apiVersion: batch/v1, kind: Job, metadata: {name: j},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}`;
const FILES = {
  ...chart('old/x', { a: claim('one'), b: web('one') }),
  ...chart('new/x', { a: claim('one'), b: web('two'), c: claim('two'), d: JOB }, { version: '2.0.0' }),
};
const rehearse = (keys, spec) => bump(FILES, [hr('x', spec)], [`--with={complete: true, ${keys}}`, '--old-charts=old']);

needs('helm')('Flux waits for a release', () => {
  test.each([
    ['failing: [deployment/*/web]', 'Deployment/a/web: `failing` names it'],
    ['stalled: [pod/a/web-*]', 'Deployment/a/web: `stalled` names it'],
    ['failing: [job/a/j]', 'Job/a/j: `failing` names it'],
  ])('and gives up with %s', async (keys, message) => {
    const { exitCode, said } = await rehearse(keys);
    expect([exitCode, said('upgrade-fails')]).toEqual([1, [`HelmRelease/a/x timeout waiting for ${message}`]]);
  });

  test('but not for its Jobs, with disableWaitForJobs', async () => {
    expect((await rehearse('failing: [job/a/j]', { upgrade: { disableWaitForJobs: true } })).exitCode).toBe(0);
  });

  test('an entry that names nothing is inconclusive, and a claim that only a stuck pod mounts is unmounted', async () => {
    const { exitCode, said } = await rehearse('stalled: [deployment/a/typo]');
    expect([exitCode, said('inconclusive'), said('orphan')]).toEqual([
      3,
      [expect.stringContaining('`stalled: deployment/a/typo` names no object')],
      ['PersistentVolumeClaim/a/one no workload mounts it any more'],
    ]);
  });
});
