import { expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { chart, configMap } from './charts.ts';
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
