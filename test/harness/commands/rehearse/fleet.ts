import path from 'node:path';
import { project, ROOT } from '../../../project.ts';

export const STAMP = ['--stamp', 'configmap/platform/schema-version'];
export const ATTENTION = ['--attention', 'example.com/migration-3-needs-attention'];
export const MIGRATIONS = path.join(ROOT, 'migrations');

export function object(kind, place, rest = {}, apiVersion = 'v1') {
  const [name, namespace] = place.split('/').reverse();
  return { apiVersion, kind, ...rest, metadata: { name, namespace, ...rest.metadata } };
}

export const stamp = (version, metadata = {}) =>
  object('ConfigMap', 'platform/schema-version', { metadata, data: { version: String(version) } });

export const release = (place, values = {}, metadata = {}, spec = {}) =>
  object(
    'HelmRelease',
    place,
    { metadata, spec: { interval: '5m', chartRef: { kind: 'OCIRepository', name: 'database' }, values, ...spec } },
    'helm.toolkit.fluxcd.io/v2',
  );

export const secret = (place, values) =>
  object('Secret', place, {
    data: Object.fromEntries(Object.entries(values).map(([key, text]) => [key, Buffer.from(text).toString('base64')])),
  });

export const snapshot = (types, items, served = {}) => ({
  seatrial: { version: 1, types: ['configmaps', ...types], served },
  items,
});

export const stamping = (version) =>
  `kubectl -n platform patch cm schema-version --type merge -p '{"data":{"version":"${version}"}}'`;
export const script = (body) => `#!/usr/bin/env bash\nset -euo pipefail\n${body}\n`;

/** Migration number -> what it does before it stamps. */
export const chain = (bodies) =>
  Object.fromEntries(
    Object.entries(bodies).map(([n, body]) => [`m/${n}`, script(`${body}\n${stamping(Number(n) + 1)}`)]),
  );

/** Rehearses m/ on a state, and reads the JSON report. */
export async function rehearse(files, state, flags = []) {
  const made = project({ ...files, 'state.json': Array.isArray(state) ? { items: state } : state });
  const result = await made.seatrial(['rehearse', 'm', '--state', 'state.json', ...STAMP, '-F', 'json', ...flags]);
  const document = result.stdout ? JSON.parse(result.stdout) : undefined;
  const cluster = document?.clusters[0];
  const messages = (type) => cluster.findings.filter((each) => each.type === type).map(({ message }) => message);
  return {
    ...made,
    exitCode: result.exitCode,
    stdout: result.stdout,
    stderr: result.stderr,
    document,
    cluster,
    messages,
  };
}
