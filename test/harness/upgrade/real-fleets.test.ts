import { expect, test } from 'vitest';
import { headline } from '../../../harness/commands/rehearse/report/summary/headline.ts';
import { decrypted, ENCRYPTED } from '../../../harness/fleet/sops.ts';
import { needs } from '../../needs.ts';
import { chart, configMap as template } from './charts.ts';
import { claim, configMap, kustomization, namespace, ownRelease, pullRequest } from './pull-request.ts';

const policy = (apiVersion, spec) => ({ apiVersion, kind: 'NewPolicy', metadata: { name: 'jitter' }, spec });

needs(
  'flux',
  'helm',
  'git',
)('a fleet as people keep it', () => {
  test('two Kustomizations that hold one namespace come to rest, also when both fail', async () => {
    const files = (data) =>
      Object.fromEntries(['a', 'b'].map((name) => [`${name}/all.yaml`, [namespace(), configMap(name, data)]]));
    const cluster = { 'cluster/all.yaml': [kustomization('a'), kustomization('b')] };
    const { found } = await pullRequest({ ...cluster, ...files({}) }, files({ 'no key': 'x' }));
    expect(found).toEqual(['a', 'b'].map((name) => expect.stringMatching(`^upgrade-fails .*/${name} .*no key`)));
  });

  test.each([
    ['admissionregistration.k8s.io/v1alpha1', []],
    ['admissionregistration.k8s.io/v1beta1', [expect.stringMatching(/^upgrade-fails .*no matches for kind/)]],
  ])('only an alpha API may be turned on in the real cluster: %s', async (apiVersion, expected) => {
    const files = (n) => ({ 'cluster/all.yaml': [namespace(), policy(apiVersion, { n })] });
    const { found, live } = await pullRequest(files(1), files(2));
    expect(found).toEqual(expected);
    expect(live('NewPolicy', 'jitter')?.spec).toEqual(expected.length > 0 ? undefined : { n: 2 });
  });

  test.each([
    ['Secret', 'by-hand', []],
    ['ConfigMap', 'by-hand', []],
    ['Secret', 'misspelt', [expect.stringMatching(/^render .*finds no url in Secret misspelt/)]],
  ])('a %s that the old release reads and nothing makes was made by hand: %s', async (kind, name, expected) => {
    const files = (secret, v) => {
      const valuesFrom = [{ kind, name: secret, valuesKey: 'url', targetPath: 'url' }];
      return { 'cluster/all.yaml': [namespace(), ownRelease('app', { valuesFrom, values: { v } })] };
    };
    const app = chart('charts/app', { page: template('page', '{{ .Values.url }} {{ .Values.v }}') });
    const { found, live } = await pullRequest({ ...app, ...files('by-hand', 1) }, files(name, 2));
    expect(found).toEqual(expected);
    expect(live('ConfigMap', 'page').data.v).toBe(`unknown--url ${expected.length > 0 ? 1 : 2}`);
  });

  test.each([
    ['2.7.x', {}, 'Update'],
    ['2.8.1', {}, 'Apply'],
    ['2.7.x', { helmVersion: 4 }, 'Apply'],
  ])(
    'releases are applied as by its own Flux, %s, unless helmVersion says otherwise: %o',
    async (version, keys, how) => {
      const spec = { distribution: { version } };
      const instance = { ...namespace('flux'), apiVersion: 'fluxcd.controlplane.io/v1', kind: 'FluxInstance', spec };
      const files = (v) => ({ 'cluster/all.yaml': [namespace(), instance, ownRelease('app', { values: { v } })] });
      const app = chart('charts/app', { page: template('page', '{{ .Values.v }}') });
      const { live } = await pullRequest({ ...app, ...files(1) }, files(2), keys);
      expect(live('ConfigMap', 'page')).toMatchObject({
        data: { v: '2' },
        metadata: { managedFields: [{ operation: how }] },
      });
    },
  );

  test('the CRD of an older Flux takes the place of the one that was made up', async () => {
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const [group, versions] = ['source.toolkit.fluxcd.io', [{ name: 'v1beta2', served: true, storage: true, schema }]];
    const spec = { group, scope: 'Namespaced', names: { kind: 'Bucket', plural: 'buckets' }, versions };
    const crd = {
      ...namespace(`buckets.${group}`),
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      spec,
    };
    const { live } = await pullRequest({ 'cluster/all.yaml': [namespace(), crd] }, {});
    expect(live(crd.kind, crd.metadata.name).status.storedVersions).toEqual(['v1beta2']);
  });

  test('a fleet whose Flux has no Kustomization of v1 comes up, and is pruned', async () => {
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const group = 'kustomize.toolkit.fluxcd.io';
    const versions = [{ name: 'v1beta2', served: true, storage: true, schema, subresources: { status: {} } }];
    const spec = { group, scope: 'Namespaced', names: { kind: 'Kustomization', plural: 'kustomizations' }, versions };
    const crd = { ...namespace(`kustomizations.${group}`), apiVersion: 'apiextensions.k8s.io/v1', spec };
    const apps = { ...kustomization('apps'), apiVersion: `${group}/v1beta2` };
    const files = {
      'cluster/all.yaml': [namespace(), { ...crd, kind: 'CustomResourceDefinition' }, apps],
      'apps/all.yaml': [configMap('page'), claim('data')],
    };
    const { found } = await pullRequest(files, { 'apps/all.yaml': [configMap('page')] });
    expect(found).toEqual([expect.stringMatching(/^data-loss PersistentVolumeClaim\/shop\/data/)]);
  });

  test('a Flux whose HelmRelease has no history upgrades only what changes', async () => {
    const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
    const fields = { conditions: { type: 'array', items: open }, lastReleaseRevision: { type: 'integer' } };
    const schema = {
      openAPIV3Schema: { type: 'object', properties: { spec: open, status: { type: 'object', properties: fields } } },
    };
    const group = 'helm.toolkit.fluxcd.io';
    const versions = [{ name: 'v2beta1', served: true, storage: true, schema, subresources: { status: {} } }];
    const spec = { group, scope: 'Namespaced', names: { kind: 'HelmRelease', plural: 'helmreleases' }, versions };
    const crd = { ...namespace(`helmreleases.${group}`), apiVersion: 'apiextensions.k8s.io/v1', spec };
    const release = (name, v) => ({ ...ownRelease(name, { values: { v } }), apiVersion: `${group}/v2beta1` });
    const files = (v) => ({
      'cluster/all.yaml': [namespace(), { ...crd, kind: 'CustomResourceDefinition' }, release('a', 1), release('b', v)],
    });
    const { found, upgrade } = await pullRequest({ ...chart('charts/a'), ...chart('charts/b'), ...files(1) }, files(2));
    expect([found, upgrade.upgraded]).toEqual([[], ['HelmRelease/shop/b']]);
  });

  test.each([
    [{ upgrade: { cleanupOnFail: true } }, []],
    [{ upgrade: { cleanupOnFial: true } }, ['.spec.upgrade.cleanupOnFial: field not declared']],
    [{ valuesFrom: [{ kind: 'Secret', name: 'a', optinal: true }] }, ['.spec.valuesFrom.optinal: field not declared']],
  ])('a misspelt field deep in a HelmRelease is refused, if it is new: %j', async (spec, expected) => {
    const files = (more) => ({
      'cluster/all.yaml': [namespace(), ownRelease('app', { install: { later: 1 }, ...more })],
    });
    const { found } = await pullRequest({ ...chart('charts/app'), ...files() }, files(spec));
    expect(found).toEqual(expected.map((text) => expect.stringContaining(text)));
  });

  test('a Kustomization that is mended is in doubt, and does not fail for want of its old namespace', async () => {
    const files = { 'cluster/all.yaml': [kustomization('a')], 'a/all.yaml': [configMap('page')] };
    const { found } = await pullRequest(
      { ...files, 'a/kustomization.yaml': 'resources: [gone.yaml]' },
      { 'a/kustomization.yaml': null },
    );
    expect(found).toEqual([expect.stringMatching(/^inconclusive .*does not build at the base/)]);
  });

  test("the mend for a Kustomization's claim speaks of no release", async () => {
    const files = (storageClassName) => ({
      'cluster/all.yaml': [namespace(), claim('data', {}, { storageClassName })],
    });
    const { serious } = await pullRequest(files('slow'), files('fast'));
    expect(serious).toMatchObject([
      { mend: expect.stringMatching(/^edit the manifests so that .*data keeps its spec/) },
    ]);
  });

  test('the verdict tells an untouched release with no chart from one that could not be tried', async () => {
    const source = {
      ...configMap('x'),
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'HelmRepository',
      data: undefined,
    };
    const pinned = (name, version) =>
      ownRelease(name, { chart: { spec: { chart: name, version, sourceRef: { kind: 'HelmRepository', name: 'x' } } } });
    const files = (version) => ({
      'cluster/all.yaml': [
        ...[namespace(), { ...source, spec: { url: 'https://charts.example.com' } }],
        ...[pinned('a', '1.0.0'), pinned('b', '1.0.0'), pinned('c', version)],
      ],
    });
    expect(headline(await pullRequest(files('1.0.0'), files('2.0.0')))).toMatch(
      /, 1 release is not rehearsed and 2 untouched releases have no chart$/,
    );
  });
});

test('the encrypted items of a list differ', () => {
  const item = `${ENCRYPTED}data:x,type:str]`;
  expect(decrypted({ args: [item, item], sops: { mac: item } })).toEqual({
    args: ['unknown--args-0', 'unknown--args-1'],
  });
});
