import path from 'node:path';
import { openFleet } from '../../../harness/fleet/open.ts';
import { repository } from '../charts/repository.ts';

export const yaml = (...documents) =>
  documents.map((each) => `${JSON.stringify(each)}\n`.replace(/^/, '---\n')).join('');

export const object = (kind, name, rest = {}, apiVersion = 'v1') => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'flux-system' },
  ...rest,
});

export const configMap = (name, data = {}) => object('ConfigMap', name, { data });

export const gitRepository = (name, spec) => object('GitRepository', name, { spec }, 'source.toolkit.fluxcd.io/v1');

export function kustomization(name, spec = {}) {
  const own = { path: `./${name}`, prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec };
  return object('Kustomization', name, { spec: own }, 'kustomize.toolkit.fluxcd.io/v1');
}

/** A git repository with one commit, and a fleet that starts at `clusters/prod`. */
export function fleet(files) {
  const made = repository(files);
  const base = made.commit();
  const open = (options = {}, spec = 'clusters/prod') =>
    openFleet(typeof spec === 'string' ? path.join(made.folder, spec) : spec, {
      offline: true,
      jobs: 2,
      state: [],
      ...options,
    });
  const errors = (...args) =>
    open(...args).then(
      () => [],
      (error) => error.message.split('\n'),
    );
  return { ...made, base, open, errors };
}

/** A fleet of one Kustomization, for the folder `app`. */
export const app = (spec, files) => fleet({ 'clusters/prod/app.yaml': yaml(kustomization('app', spec)), ...files });

export const found = (opened, name, kind = 'ConfigMap', side = 'new') =>
  opened.surveyed[side].find(kind, 'flux-system', name);

export const names = (objects, kind = 'ConfigMap') =>
  objects
    .filter((each) => each.kind === kind)
    .map((each) => each.metadata.name)
    .sort();

export const buildOf = (opened, name, side = 'new') =>
  opened[side].build(found(opened, name, 'Kustomization', side), opened.surveyed[side].find);
