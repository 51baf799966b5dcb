import * as parts from '../../../harness/upgrade/pairs/objects.ts';

export const { object } = parts;

export const withMetadata = (each, metadata) => ({ ...each, metadata: { ...each.metadata, ...metadata } });
export const inNamespace = (each, namespace = 'NS') => withMetadata(each, { namespace });
export const bare = (each) => withMetadata(each, { namespace: undefined });

export const GROUP = 'kustomize.toolkit.fluxcd.io';
export const marked = (each, key, value, where = 'annotations') =>
  withMetadata(each, { [where]: { [`${GROUP}/${key}`]: value } });

export const namespace = (name) => object('v1', 'Namespace', name);
export const settings = (mode = 'old', name = 'settings') => inNamespace(parts.settings({ mode }, name));
export const claim = (options) => parts.claim({ namespace: 'NS', ...options });
export const deployment = (spec) => inNamespace(parts.deployment(spec));
export const backups = (versions) => parts.crd('NS.example.com', 'Backup', versions);
export const backup = (version = 'v1', size = 1) =>
  inNamespace(object(`NS.example.com/${version}`, 'Backup', 'nightly', { spec: { size } }));

/** The server refuses its key. */
export const REFUSED = inNamespace(parts.settings({ 'no key': '' }, 'refused'));

/** Its pod never starts. */
export const UNHEALTHY = deployment({ pod: { serviceAccountName: 'absent' } });

/** It applies the folder of its own name, and prunes. */
export function kustomization(name, spec) {
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  const usual = { interval: '1h', timeout: '30s', path: `./${name}`, prune: true, sourceRef };
  return object(`${GROUP}/v1`, 'Kustomization', name, { spec: { ...usual, ...spec } }, { namespace: 'flux-system' });
}

export const ROOT = kustomization('flux-system', { path: './cluster' });

const source = (kind, name, namespace, url) =>
  object('source.toolkit.fluxcd.io/v1', kind, name, { spec: { interval: '1h', url } }, { namespace });
export const REPOSITORY = source('GitRepository', 'flux-system', 'flux-system', 'https://git.invalid/fleet');
export const CHARTS = source('HelmRepository', 'charts', 'NS', 'https://charts.invalid');

export function release(version, spec) {
  const chart = { spec: { chart: 'store', version, sourceRef: { kind: 'HelmRepository', name: 'charts' } } };
  return { ...parts.release('store'), spec: { interval: '1h', chart, ...spec } };
}

/** A repository with one Kustomization, `app`. */
export const app = (objects, spec) => ({ cluster: [kustomization('app', spec)], app: objects });

/** A repository with a Kustomization for each folder. `specs` is by name. */
export const apps = (folders, specs = {}) => ({
  cluster: Object.keys(folders).map((name) => kustomization(name, specs[name])),
  ...folders,
});

export const kubectl = (...calls) => calls.map((call) => `kubectl -n NS ${call}`).join('\n');
export const deleteApp = 'kubectl -n flux-system delete kustomization app --wait=false';
export const patchApp = (spec) =>
  `kubectl -n flux-system patch kustomization app --type merge -p '${JSON.stringify({ spec })}'`;
