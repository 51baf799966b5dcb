import { project } from '../../../project.ts';

export const STAMP = 'configmap/system/version';
export const STAMPING = `kubectl patch configmap version -n system --type merge -p '{"data":{"version":"2"}}'`;
export const LABEL_ALL = 'kubectl label hr --all -A --overwrite tier=app';
/** A write for a script that would otherwise have none, and so never pass. */
export const WORK = 'kubectl label namespace default --overwrite migrated=yes';
export const stampAt = (version) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'system', name: 'version' },
  data: { version },
});

export function release(place, values, metadata = {}) {
  const [namespace, name] = place.split('/');
  return { metadata: { namespace, name, ...metadata }, spec: { values } };
}

export function object(kind, place, rest = {}, metadata = {}) {
  const [namespace, name] = place.split('/');
  return { apiVersion: 'v1', kind, metadata: { namespace, name, ...metadata }, ...rest };
}

export function deployment(place) {
  const labels = { app: place.split('/')[1] };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'app:1' }] } };
  return object('Deployment', place, {
    apiVersion: 'apps/v1',
    spec: { replicas: 2, selector: { matchLabels: labels }, template },
  });
}

export function claim(place, metadata) {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return object('PersistentVolumeClaim', place, { spec }, metadata);
}

/** A project with a script `migrate`, and a state of these objects and a stamp. */
export function probing(script, items = [release('a/web', {}), release('b/api', {})]) {
  const scratch = project({ migrate: script, 'state.json': { items: [stampAt('1'), ...items] } });
  const json = async (args) => {
    const { stdout, stderr, exitCode } = await scratch.seatrial(['probe', '-F', 'json', ...args]);
    return { exitCode, stderr, ...(stdout && JSON.parse(stdout)) };
  };
  const probe = (...flags) => json(['--state', 'state.json', '--stamp', STAMP, ...flags, '--', './migrate']);
  return { ...scratch, json, probe };
}

export function bash(...lines) {
  return ['#!/usr/bin/env bash', 'set -euo pipefail', ...lines, ''].join('\n');
}
