import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { pullAhead } from '../../../harness/charts/pull-ahead.ts';
import { ChartPuller } from '../../../harness/charts/pull.ts';
import { archive } from '../../fakes/helm/archive.ts';
import { needs } from '../../needs.ts';
import { chart } from '../upgrade/charts.ts';
import { listing } from './repository.ts';
import {
  asking,
  chartRepository,
  finding,
  fleet,
  helmRelease,
  packageOf,
  referring,
  registry,
  serve,
  source,
} from './sources.ts';

const packages = (...versions) =>
  Object.fromEntries(versions.map((each) => [`app ${each}`, packageOf('app', each.replace('_', '+'))]));
const helmRepository = ({ url }) => [
  source('HelmRepository', { url, ...(url.startsWith('oci') && { type: 'oci', insecure: true }) }),
];
const ociRepository = ({ url }, ref) => [source('OCIRepository', { url: `${url}/app`, ref, insecure: true })];
const OCI = referring('OCIRepository');

for (const [major, helm] of [
  [4, 'helm'],
  [3, process.env.SEATRIAL_HELM3],
])
  needs(helm)(`pulling with helm ${major}`, () => {
    describe.each([
      ['a chart repository', chartRepository, '+'],
      ['a registry', registry, '_'],
    ])('from %s', (_, start, plus) => {
      test('a version or a range resolves as in Flux, and one that is absent is a failure', async () => {
        const server = await start(packages('1.2.0', '1.10.0', '1.2.5', '2.0.0-rc.1', `0.1.0${plus}b7`));
        const get = await fleet({}, major).run();
        const versions = ['1.2.0', '1.2', '1.x', undefined, '>=1.0.0-0', '0.1.0+b7', '3.0.0', '^3'];
        const absent = expect.stringMatching(/^failure: app \S+ from \S+: the source has no such version$/);
        expect(await Promise.all(versions.map((each) => get(asking('app', each), helmRepository(server))))).toEqual([
          ...['1.2.0', '1.2.5', '1.10.0', '1.10.0', '2.0.0-rc.1', '0.1.0+b7'].map((each) => `app ${each}`),
          ...[absent, absent],
        ]);
        expect(server.requests.filter((each) => each === '/index.yaml').length).toBeLessThan(2);
      });

      test("a private source takes the credentials of the user's helm, and is a doubt without them", async () => {
        const server = await start(packages('1.2.0', '1.2.1'), 'me:secret');
        const { run, write } = fleet({}, major);
        const get = async () => (await run())(asking('app', '1.2'), helmRepository(server));
        expect(await get()).toMatch(/^doubt: app 1.2 from .*(401|credential)/);
        write('.HELM_CONFIG_HOME/registry/config.json', { auths: { [server.host]: { auth: btoa('me:secret') } } });
        const entry = { name: 'mine', url: `http://${server.host}/`, username: 'me', password: 'secret' };
        write('.HELM_CONFIG_HOME/repositories.yaml', { repositories: [entry] });
        expect(await get()).toBe('app 1.2.1');
      });
    });

    test.each(['http', 'oci'])(
      'an unreachable %s source is a doubt, and is tried for one chart only',
      async (scheme) => {
        const { host, requests } = await serve(() => 'hang up');
        const get = await fleet({}, major).run();
        const objects = helmRepository({ url: `${scheme}://${host}` });
        const got = await Promise.all(['one', 'two', 'three'].map((name) => get(asking(name, '1.0.0'), objects)));
        expect(got).toEqual(
          ['one', 'two', 'three'].map((name) => expect.stringMatching(`^doubt: ${name} 1.0.0 .*EOF`)),
        );
        expect([...new Set(requests)]).toEqual([scheme === 'oci' ? '/v2/one/manifests/1.0.0' : '/index.yaml']);
      },
    );

    test('an OCIRepository gets the chart of its ref', async () => {
      const server = await registry({
        ...packages('1.0.0', 'v1.1.0', '1.2.0-rc.1', '1.2.0-test.1', '0.1.0_b7'),
        'app latest': packageOf('app', '9.0.0'),
      });
      const get = await fleet({}, major).run();
      const digest = server.digestOf('app 1.0.0');
      const refs = [
        [{ tag: 'v1.1.0' }, 'app v1.1.0'],
        [{ tag: '0.1.0_b7' }, 'app 0.1.0+b7'],
        [{ semver: '1.x', tag: '1.0.0' }, 'app v1.1.0'],
        [{ semver: '>=0.0.0-0', semverFilter: '.*-rc.*' }, 'app 1.2.0-rc.1'],
        [{ tag: '1.1.0' }, expect.stringMatching(/^failure/)],
        // helm pulls by a digest since 3.17.
        [
          { digest, tag: 'v1.1.0' },
          expect.stringMatching(major === 4 ? /^app 1.0.0/ : /^(app 1.0.0|doubt.*by a digest)/),
        ],
        [undefined, expect.stringMatching(major === 4 ? /^app 9.0.0/ : /^(app 9.0.0|doubt.*by a digest)/)],
      ];
      const got = [];
      for (const [ref] of refs) got.push(await get(OCI, ociRepository(server, ref)));
      expect(got).toEqual(refs.map(([, expected]) => expected));
    });

    test('a schema that cannot be fetched is left out with a note, and one that can is kept', async () => {
      const { url, requests } = await serve(({ url }) => (url === '/there.json' ? '{"required": ["x"]}' : undefined));
      const schemas = {
        there: { $ref: `${url}/there.json` },
        gone: { $id: `${url}/own.json`, properties: { x: { $ref: 'gone.json#/x' } } },
        local: { $ref: 'file:///values.json' },
        whole: { $schema: 'http://json-schema.org/draft-07/schema#', $ref: '#/definitions/x', definitions: { x: {} } },
      };
      const files = Object.entries(schemas).map(([name, schema]) =>
        chart(`new/${name}`, {}, { 'values.schema.json': schema }),
      );
      const { run } = fleet(Object.assign({}, ...files), major);
      const kept = async (offline) => {
        const { load, charts } = await run({ offline });
        const loaded = await Promise.all(Object.keys(schemas).map((name) => load(asking(name, '', 'GitRepository'))));
        return [
          loaded.flatMap(({ name, loaded }) => (loaded.files.has('values.schema.json') ? name : [])),
          ...charts.notes(),
        ];
      };
      expect(await kept(true)).toEqual([['local', 'whole'], expect.stringContaining('a schema of gone, there,')]);
      expect(requests).toEqual([]);
      expect(await kept(false)).toEqual([['there', 'local', 'whole'], expect.stringContaining('a schema of gone,')]);
    });
  });

needs('helm')('the charts of a fleet', () => {
  test('the cache answers a version, and a range only offline; both sides of a run resolve it alike', async () => {
    const published = packages('1.0.0');
    const server = await chartRepository(published);
    const [{ run }, objects] = [fleet(), helmRepository(server)];
    const first = await run();
    const both = async (get, side) => [
      await get(asking('app', '1.0.0'), objects, side),
      await get(asking('app', '1.x'), objects, side),
    ];
    expect(await both(first, 'old')).toEqual(['app 1.0.0', 'app 1.0.0']);
    Object.assign(published, packages('1.1.0'));
    server.requests.length = 0;
    expect(await both(first, 'new')).toEqual(['app 1.0.0', 'app 1.0.0']);
    const offline = await run({ offline: true });
    expect(await both(offline)).toEqual(['app 1.0.0', 'app 1.0.0']);
    expect(await offline(asking('app', '1.1.0'), objects)).toMatch(/^doubt: .* not in the cache$/);
    expect(server.requests).toEqual([]);
    expect(await both(await run())).toEqual(['app 1.0.0', 'app 1.1.0']);
    expect(server.requests).toEqual(['/index.yaml', '/app@1.1.0.tgz']);
  });

  test('a folder outside git serves both sides by name and version, before the source', async () => {
    const server = await chartRepository(packages('3.0.0'));
    const given = { 'store/app-1.0.0.tgz': packageOf('app', '1.0.0'), ...chart('store/app', {}, { version: '2.0.0' }) };
    const get = await fleet(given).run({ given: 'store' });
    const objects = helmRepository(server);
    for (const side of ['old', 'new'])
      for (const version of ['1.0.0', '2.0.0'])
        expect(await get(asking('app', version), objects, side)).toBe(`app ${version}`);
    expect(await get(OCI, ociRepository({ url: 'oci://unused' }, { tag: 'v1.0.0' }))).toBe('app 1.0.0');
    expect(server.requests).toEqual([]);
    const helmChart = source('HelmChart', asking('app', '3.0.0').spec.chart.spec);
    expect(await get(referring('HelmChart'), [helmChart, ...objects])).toBe('app 3.0.0');
  });

  test('a given chart stands for one digest or git reference only, and `use` overrides no pin', async () => {
    const files = { ...chart('store/app'), ...chart('store/other') };
    const get = await fleet(files).run({ given: 'store', offline: true, use: { alias: 'app' } });
    const atDigest = (digit) =>
      ociRepository({ url: 'oci://unused' }, { tag: '1.0.0', digest: `sha256:${digit.repeat(64)}` });
    expect([await get(OCI, atDigest('a'), 'old'), await get(OCI, atDigest('b'))]).toEqual([
      'app 1.0.0',
      expect.stringMatching(/^doubt/),
    ]);
    const foreign = helmRelease('other', {
      chart: { spec: { chart: 'other', sourceRef: { kind: 'GitRepository', name: 'far' } } },
    });
    const atTag = (tag) => [source('GitRepository', { url: 'https://git.example/far', ref: { tag } }, 'far')];
    expect([await get(foreign, atTag('v1'), 'old'), await get(foreign, atTag('v2'))]).toEqual([
      'other 1.0.0',
      expect.stringMatching(/^doubt/),
    ]);
    const aliased = (version) => get(asking('alias', version), helmRepository({ url: 'https://charts.example' }));
    expect([await aliased('1.0.0'), await aliased('0.9.0')]).toEqual(['app 1.0.0', expect.stringMatching(/^doubt/)]);
  });

  test('what a manifest says is never a flag, a local path or a stand-in', async () => {
    const server = await chartRepository(packages('1.0.0'));
    const { run, at } = fleet({ 'app-1.0.0.tgz': packageOf('app', '1.0.0') });
    const get = await run();
    for (const name of ['--untar', '../app', at('app-1.0.0.tgz'), 'unknown--name'])
      expect(await get(asking(name, '1.0.0'), helmRepository(server))).toMatch(/^doubt/);
    for (const url of [`file://${at('')}`, at(''), '--repo=x', `${server.url}/unknown--path`])
      expect(await get(asking('app', '1.0.0'), helmRepository({ url }))).toMatch(/^doubt/);
    expect(await get(asking('app', 'unknown--version'), helmRepository(server))).toMatch(/^doubt: .* is unknown$/);
    expect(server.requests).toEqual([]);
    expect(await get(asking('app', '--untar'), helmRepository(server))).toMatch(/^failure: app --untar/);
  });

  test('an archive stays inside its folder', async () => {
    const own = Object.entries(chart('app'));
    const server = await chartRepository({
      'app 1.0.0': archive(...own, ['app/../../out', 'x']),
      'app 2.0.0': archive(...own, ['app/link', { type: 'SymbolicLink', linkpath: '../../out' }]),
    });
    const get = await fleet().run();
    expect(await get(asking('app', '1.0.0'), helmRepository(server))).toMatch(/^doubt: .*outside its folder/);
    expect((await get.load(asking('app', '2.0.0'), helmRepository(server))).loaded.files.get('link')).toHaveLength(0);
  });

  test('a source that does not answer is given up', async () => {
    const { url } = await serve(() => 'hang');
    const puller = new ChartPuller((await fleet().plan()).helm, false, 2);
    await expect(puller.get({ repository: url, name: 'app', version: '1.0.0' })).rejects.toThrow('no answer in 2 s');
  });

  test('a source object that is missing or mistyped is a failure, unless the old fleet lacked it too', async () => {
    const { run } = fleet();
    expect(await (await run())(asking('app', '1.0.0'))).toBe(
      'failure: its source HelmRepository a/main does not exist',
    );
    expect(await (await run())(asking('app', '', 'GitRepository'), [])).toMatch(/^failure: its source GitRepository/);
    const get = await run();
    expect([await get(OCI, [], 'old'), await get(OCI)]).toEqual(
      Array(2).fill(expect.stringMatching(/^doubt: .*not in the fleet/)),
    );
    expect(await get(asking('app'), [source('HelmRepository', { url: 'oci://unused' })])).toMatch(
      /^failure: .*type: oci/,
    );
  });

  test('a chart in the repository is that of each side, with values from anywhere in it, whatever `version` says', async () => {
    const { run } = fleet({
      ...{
        ...chart('old/charts/app'),
        ...chart('new/charts/app', {}, { version: '2.0.0' }),
        ...chart('new/artifact/made'),
      },
      ...{ 'new/envs/a.yaml': 'a: 1\nb: 1', 'new/envs/b.yaml': 'b: 2' },
    });
    const get = await run({ named: { 'hr/a/named': { chart: 'charts/app', valuesFiles: ['envs/b.yaml'] } } });
    const release = asking('./charts/app', '7.0.0', 'GitRepository');
    expect([await get(release, undefined, 'old'), await get(release)]).toEqual(['app 1.0.0', 'app 2.0.0']);
    expect(await get(referring('ExternalArtifact'))).toBe('made 1.0.0');
    expect(await get(asking('charts/typo', '', 'Bucket'))).toBe('failure: its source has no chart at charts/typo');
    const values = async (each) => JSON.parse((await get.load(each)).loaded.files.get('values.yaml'));
    expect(
      await values(asking('charts/app', '', 'GitRepository', { valuesFiles: ['envs/a.yaml', './envs/b.yaml'] })),
    ).toEqual({ a: 1, b: 2 });
    expect(await values(helmRelease('named', { chartRef: { kind: 'ExternalArtifact', name: 'far' } }))).toEqual({
      b: 2,
    });
  });

  test('no path or link leaves the repository', async () => {
    const { run, at } = fleet({
      ...{ ...chart('outside'), 'secret.yaml': 'a: 1', 'new/.git/config': 'a: 1', ...chart('new/plain') },
      ...{
        ...chart('new/linking'),
        ...chart('new/token'),
        ...chart('new/depending', {}, { more: listing('outside 1.0.0 file://../../outside') }),
      },
    });
    const links = {
      away: 'outside',
      'linking/file': 'secret.yaml',
      'values.yaml': 'secret.yaml',
      'token/file': 'new/.git/config',
    };
    for (const [link, target] of Object.entries(links)) fs.symlinkSync(at(target), at(`new/${link}`));
    const get = await run();
    const from = (name, ...valuesFiles) => get(asking(name, '', 'GitRepository', { valuesFiles }));
    for (const name of ['../outside', at('outside')])
      expect(await from(name)).toMatch(/^failure: its source has no chart/);
    for (const name of ['linking', 'depending', 'token'])
      expect(await from(name)).toMatch(/^failure: .*no part of its source/);
    for (const got of [await from('away'), await from('plain', 'values.yaml'), await from('plain', '.git/config')])
      expect(got).toMatch(/^failure: .*leads out of its source/);
    await expect(from('plain', '../secret.yaml')).rejects.toThrow('which its source lacks');
  });

  test('the remote dependencies of a chart in the repository are given or pulled, in the locked version', async () => {
    const { url } = await chartRepository(packages('1.0.0', '1.1.0'));
    const more = listing(`app 1.x ${url}`, `common 2.x ${url}`);
    const { run } = fleet({
      ...chart('old/shop', {}, { more, 'Chart.lock': listing(`app 1.0.0 ${url}`, `common 2.0.0 ${url}`) }),
      ...{ ...chart('new/shop', {}, { more }), ...chart('store/app', {}, { version: '5.0.0' }) },
      'store/common-2.0.0.tgz': packageOf('common', '2.0.0', {}, { more: 'type: library' }),
    });
    const release = asking('shop', '', 'GitRepository');
    const offline = await run({ given: 'store', offline: true });
    const [old, next] = await Promise.all(
      ['old', 'new'].map((side) => offline.load(release, undefined, side).catch((error) => error)),
    );
    expect([next.message, old.identity === next.identity]).toEqual([
      expect.stringMatching(/^shop depends on app 1.x/),
      false,
    ]);
    const { load } = await run({ given: 'store' });
    const subcharts = async (side) =>
      [...(await load(release, undefined, side)).loaded.files.keys()].join().match(/(?<=charts\/)[^/]+/g);
    expect([await subcharts('old'), await subcharts('new')]).toEqual([
      ['app-1.0.0', 'common-2.0.0'],
      ['app-1.1.0', 'common-2.0.0'],
    ]);
  });

  test('one warning lists all that is missing, first for the releases that change', async () => {
    const { plan, warnings } = fleet();
    const side = (version) => {
      const releases = [helmRelease('quiet', asking('idle', '1.0.0').spec), asking('app', version)];
      const objects = [...releases, ...helmRepository({ url: 'https://me:secret@charts.example' })];
      return { objects, find: finding(objects) };
    };
    await pullAhead(await plan({ offline: true }), { old: side('1.0.0'), new: side('2.0.0') }, 1);
    const line = (chart, release) => `  ${chart} from https://charts.example: it is not in the cache (for ${release})`;
    expect(warnings().trimEnd().split('\n')).toEqual([
      'seatrial: warning: 3 charts are missing. Only a release that changes needs its own:',
      ...['app 1.0.0', 'app 2.0.0'].map((each) => line(each, 'a/app, which changes')),
      line('idle 1.0.0', 'a/quiet'),
    ]);
  });
});
