import { expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { chart, claim, configMap } from './charts.ts';
import { namespace, pullRequest } from './pull-request.ts';

const release = (name, spec) => ({
  ...{ apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata: { name, namespace: 'shop' } },
  spec: { interval: '1h', chartRef: { kind: 'ExternalArtifact', name }, ...spec },
});
const fleet = (...releases) => ({
  'fleet.yaml': [
    { charts: Object.fromEntries(releases.map(({ metadata: { name } }) => [name, name])) },
    namespace(),
    ...releases,
  ],
});
const KEYS = { fleet: { command: 'cat fleet.yaml' } };

needs('helm', 'git')("the charts that a fleet's command names", () => {
  test('keep the files that .helmignore hides, as an ExternalArtifact does', async () => {
    const app = chart(
      'app',
      { c: configMap('c', '{{ .Files.Get "hack/v" }}') },
      { '.helmignore': 'hack', 'hack/v': '1' },
    );
    const { live } = await pullRequest({ ...fleet(release('app')), ...app }, { 'app/hack/v': '2' }, KEYS);
    expect(live('ConfigMap', 'c').data).toEqual({ v: '2' });
  });

  test('find an object of a kind that has no CRD, when they look it up with no namespace', async () => {
    const size = '{apiVersion: example.com/v1, kind: MachineSize, metadata: {name: small}}';
    const found = configMap('c', '{{ (lookup "example.com/v1" "MachineSize" "" "small").kind }}');
    const files = { ...fleet(release('sizes'), release('app')), ...chart('sizes', { size }), ...chart('app') };
    const { live } = await pullRequest(files, { 'app/templates/c.yaml': found }, KEYS);
    expect(live('ConfigMap', 'c').data).toEqual({ v: 'MachineSize' });
  });
});

needs('helm', 'git')('charts.publishedBy', () => {
  const stamp = '(dig "data" "v" "none" (lookup "v1" "ConfigMap" "shop" "stamp"))';
  const files = { ...fleet(release('app'), release('platform')), ...chart('app'), ...chart('platform') };
  const changes = { 'platform/templates/c.yaml': configMap('stamp', 2) };
  const keys = (publishedBy) => ({ ...KEYS, charts: { base: 'main', publishedBy } });

  test('keeps the other new charts back while its release fails', async () => {
    const broken = { 'app/templates/c.yaml': claim('data'), 'platform/templates/c.yaml': '{{ fail "broken" }}' };
    const { found, live } = await pullRequest(files, broken, keys('shop/platform'));
    expect(found.join('\n')).toMatch(/shop\/app its new chart comes with the upgrade of shop\/platform/);
    expect(live('PersistentVolumeClaim', 'data')).toBeUndefined();
  });

  test('puts its release first in each order', async () => {
    const seen = { ...changes, 'app/templates/c.yaml': `{{ if eq ${stamp} "2" }}\n${claim('data')}{{ end }}` };
    const old = { ...files, 'app/templates/c.yaml': claim('data') };
    expect((await pullRequest(old, seen, KEYS)).found).toEqual([expect.stringMatching(/^data-loss/)]);
    expect((await pullRequest(old, seen, keys('shop/platform'))).verdict).toBe('pass');
  });

  test('must name a release', async () => {
    await expect(pullRequest(files, changes, keys('shop/typo'))).rejects.toThrow('no HelmRelease shop/typo');
  });
});
