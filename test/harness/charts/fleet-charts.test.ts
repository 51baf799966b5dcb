import path from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { chart, claim } from '../upgrade/charts.ts';
import { namespace, pullRequest, repository } from '../upgrade/pull-request.ts';
import { listing } from './repository.ts';
import { asking, chartRepository, helmRelease, packageOf, referring, registry, serve, source } from './sources.ts';

/** 2.0.0 drops the claim. */
const PACKAGES = { 'app 1.0.0': packageOf('app', '1.0.0', { claim: claim() }), 'app 2.0.0': packageOf('app', '2.0.0') };
const cluster = (...objects) => ({ 'cluster/all.yaml': [namespace('a'), ...objects] });
const pinned = (name, version) => helmRelease(name, asking('app', version).spec);

function command(files, changes) {
  const { seatrial, folder } = repository(files, changes);
  const env = { SEATRIAL_CACHE: path.join(folder, '.git/cache'), HELM_CONFIG_HOME: path.join(folder, '.git/helm') };
  return async (...flags) => {
    const args = ['rehearse', '--fleet=cluster', '--base=main', '--no-bisect', '-F', 'json', ...flags];
    const { stdout, stderr } = await seatrial(args, { env });
    const [{ findings, upgrade }] = JSON.parse(stdout).clusters;
    const serious = findings.filter(({ severity }) => severity !== 'notice');
    return { ...upgrade, stderr, found: serious.map(({ type, objects, message }) => `${type} ${objects} ${message}`) };
  };
}

needs(
  'helm',
  'flux',
  'git',
)('seatrial rehearse --fleet', () => {
  test("an OCIRepository's new tag upgrades its release, and the cache then serves --offline", async () => {
    const { url, requests } = await registry(PACKAGES);
    const at = (tag) =>
      cluster(source('OCIRepository', { url: `${url}/app`, ref: { tag }, insecure: true }), referring('OCIRepository'));
    const rehearse = command(at('1.0.0'), at('2.0.0'));
    const loss = [expect.stringMatching(/^data-loss PersistentVolumeClaim\/a\/app/)];
    const { found, stderr } = await rehearse('--offline');
    expect(found).toEqual([expect.stringMatching(/^inconclusive HelmRelease\/a\/app .*app 2.0.0 .*not in the cache/)]);
    expect([stderr.match(/warning.*/g), requests]).toEqual([[expect.stringContaining('2 charts are missing')], []]);
    expect((await rehearse()).found).toEqual(loss);
    requests.length = 0;
    expect([(await rehearse('--offline')).found, requests]).toEqual([loss, []]);
  });

  test('only the releases whose pins change need their charts', async () => {
    const { url } = await chartRepository(PACKAGES);
    const at = (bumped, typo) =>
      cluster(
        source('HelmRepository', { url }),
        pinned('bumped', bumped),
        pinned('typo', typo),
        pinned('held', '1.0.0'),
        pinned('gone', '0.1.0'),
      );
    const { found, ...lists } = await command(at('1.0.0', '1.0.0'), at('2.0.0', '2.0.1'))();
    expect(found.sort()).toEqual([
      expect.stringMatching(/^data-loss PersistentVolumeClaim\/a\/bumped /),
      expect.stringMatching(/^upgrade-fails HelmRelease\/a\/typo .*app 2.0.1 .*no such version/),
    ]);
    expect([lists.unchanged, lists.unrehearsed]).toEqual([['HelmRelease/a/held'], ['HelmRelease/a/gone']]);
  });

  test('offline, no chart whose files change or whose release goes can pass without its download', async () => {
    const own = (name) => helmRelease(name, asking(`charts/${name}`, '', 'GitRepository').spec);
    const more = listing('common 1.0.0 https://charts.example');
    const remote = source('HelmRepository', { url: 'https://charts.example' });
    const releases = [own('edited'), own('idle')];
    for (const { spec } of releases)
      spec.chart.spec.sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
    const { found, upgrade } = await pullRequest(
      {
        ...cluster(remote, ...releases, pinned('deleted', '1.0.0')),
        ...chart('charts/edited', {}, { more }),
        ...chart('charts/idle', {}, { more }),
      },
      { ...cluster(remote, ...releases), 'charts/edited/values.yaml': 'a: 1' },
    );
    expect(found.map((each) => each.split(' ', 2).join(' ')).sort()).toEqual([
      'inconclusive HelmRelease/a/deleted',
      'inconclusive HelmRelease/a/edited',
    ]);
    expect(upgrade.unrehearsed).toEqual(['HelmRelease/a/idle']);
  });

  test('offline, helm fetches no schema, and reads no file that one names', async () => {
    const { url, requests } = await serve(() => '{}');
    const withSchema = (name, version, $ref) =>
      chart(`store/${name}-${version}`, {}, { name, version, 'values.schema.json': { $ref } });
    const at = (version) =>
      cluster(
        source('HelmRepository', { url }),
        ...['remote', 'local'].map((name) => helmRelease(name, asking(name, version).spec)),
      );
    const outside = `file://${path.resolve('tsconfig.json')}`;
    const store = [
      ['remote', '1.0.0', url],
      ['remote', '2.0.0', url],
      ['local', '1.0.0'],
      ['local', '2.0.0', outside],
    ];
    const files = Object.assign({}, ...store.map((each) => withSchema(...each)));
    const { found, upgraded } = await command({ ...files, ...at('1.0.0') }, at('2.0.0'))(
      '--offline',
      '--new-charts=store',
    );
    expect([found, upgraded, requests]).toEqual([
      [expect.stringMatching(/^render HelmRelease\/a\/local .*tsconfig.json.absent/)],
      ['HelmRelease/a/remote'],
      [],
    ]);
  });
});
