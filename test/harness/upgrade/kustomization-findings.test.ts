import { expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { claim, configMap, kustomization, namespace, pullRequest } from './pull-request.ts';

const cluster = (...objects) => ({ 'cluster/all.yaml': [namespace(), ...objects] });
const notes = (...objects) => ({ 'notes/all.yaml': [configMap('page'), ...objects] });
const checking = (name) =>
  cluster(kustomization('notes', { healthChecks: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'shop', name }] }));
const NOTES = 'Kustomization/flux-system/notes';

needs(
  'flux',
  'helm',
  'git',
)('what a change does to a Kustomization', () => {
  test('its health check fails on an object that is deleted, and not on one that was never here', async () => {
    const deleted = await pullRequest({ ...checking('extra'), ...notes(configMap('extra')) }, notes());
    expect(deleted.found).toEqual([
      `upgrade-fails ${NOTES} its health check waits for ConfigMap/shop/extra, which is deleted`,
    ]);
    const unknown = await pullRequest({ ...checking('extra'), ...notes() }, notes(configMap('more')));
    expect([unknown.found, unknown.upgrade.applied]).toEqual([[], [NOTES]]);
  });

  test('a new health check is in doubt only if nothing makes its object', async () => {
    const old = { ...cluster(kustomization('notes')), ...notes() };
    expect((await pullRequest(old, checking('paeg'))).found).toEqual([
      expect.stringMatching(/^inconclusive .*ConfigMap.shop.paeg, which nothing/),
    ]);
    expect((await pullRequest(old, checking('page'))).verdict).toBe('pass');
  });

  test('a parent begins to wait for a child that depends on it', async () => {
    const child = kustomization('notes', { dependsOn: [{ name: 'apps' }] });
    const old = { ...cluster(kustomization('apps')), 'apps/all.yaml': [child], ...notes() };
    const { found } = await pullRequest(old, cluster(kustomization('apps', { wait: true })));
    expect(found).toContain(`upgrade-fails Kustomization/flux-system/apps it waits for ${NOTES}, which depends on it`);
  });

  test('its variables are deleted, unless they only move', async () => {
    const variables = configMap('variables', { v: '1' }, { namespace: 'flux-system' });
    const reader = kustomization('notes', {
      postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'variables' }] },
    });
    const old = { ...cluster(reader, variables), ...notes(configMap('version', { v: 'v${v}' })) };
    const { found } = await pullRequest(old, cluster(reader));
    expect(found).toEqual([
      `render ${NOTES} its variables come from ConfigMap/flux-system/variables, which is deleted`,
    ]);
    const moved = await pullRequest(old, {
      ...cluster(reader, kustomization('settings')),
      'settings/all.yaml': [variables],
    });
    expect([moved.found, moved.live('ConfigMap', 'version').data]).toEqual([[], { v: 'v1' }]);
  });

  test('its spec gets a field that Flux lacks', async () => {
    const { found } = await pullRequest(
      { ...cluster(kustomization('notes')), ...notes() },
      cluster(kustomization('notes', { dependOn: [] })),
    );
    expect(found).toEqual([expect.stringMatching(/^upgrade-fails .*notes: \.spec\.dependOn: field not declared/)]);
  });

  test('a loss that a migration has warded off with kubectl says when it happens', async () => {
    const script = '#!/bin/sh\nkubectl -n shop annotate pvc data kustomize.toolkit.fluxcd.io/prune=disabled\n';
    const old = { ...cluster(kustomization('notes')), ...notes(claim('data')) };
    const { serious } = await pullRequest(old, { ...notes(), 'm/0': script }, { migrations: 'm' });
    expect(serious).toMatchObject([
      { type: 'data-loss', message: expect.stringContaining('applies the old manifests again') },
    ]);
  });
});
