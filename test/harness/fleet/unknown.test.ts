import fs from 'node:fs';
import http from 'node:http';
import { once } from 'node:events';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { hasStandIns } from '../../../harness/state/secrets/stand-ins.ts';
import { needs } from '../../needs.ts';
import { app, buildOf, configMap, fleet, found, kustomization, names, object, yaml } from './fleet.ts';

const ENC = 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]';
const sops = { mac: ENC, version: '3.9.0' };
const decryption = { provider: 'sops' };
const USES = { 'app/a.yaml': yaml(configMap('a', { a: 'is ${A}', b: 'is ${B:=default}', c: 'is ${C}', d: '$${D}' })) };
const from = (...entries) => entries.map((each) => ({ kind: each.split('/')[0], name: each.split('/')[1] }));
const decoded = ({ data }) => Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));

needs('git', 'flux')('variables', () => {
  test('come from the state and from other Kustomizations, and the later one wins', async () => {
    const postBuild = { substitute: { C: 'inline' }, substituteFrom: from('ConfigMap/first', 'Secret/second') };
    const opened = await fleet({
      'clusters/prod/all.yaml': yaml(kustomization('app', { postBuild }), kustomization('outer')),
      'outer/inner.yaml': yaml(kustomization('inner')),
      'inner/second.yaml': yaml(
        object('Secret', 'second', { stringData: { B: 'sec\nond' }, data: { C: btoa('second') } }),
      ),
      ...USES,
    }).open({ state: [configMap('first', { A: 'first', B: 'first' })] });
    expect(found(opened, 'a').data).toEqual({ a: 'is first', b: 'is second', c: 'is inline', d: '${D}' });
  });

  test.each([
    ['stay as they are where there is none', {}, ['is ${A}', 'is ${B:=default}', 'is ${C}']],
    ['are empty where all are known', { substitute: { OTHER: 'x' } }, ['is', 'is default', 'is']],
    [
      'are unknown where a source is missing',
      { substitute: { C: 'c' }, substituteFrom: from('Secret/gone') },
      ['is unknown--a', 'is default', 'is c'],
    ],
    [
      'are unknown where a source is encrypted',
      { substituteFrom: from('Secret/vars') },
      ['is unknown--a', 'is default', 'is plain'],
    ],
  ])('%s', async (_, postBuild, values) => {
    const secret = object('Secret', 'vars', { stringData: { A: ENC, B: ENC, C: 'plain' }, sops });
    const { a, b, c } = found(
      await app({ postBuild }, { ...USES, 'clusters/prod/vars.yaml': yaml(secret) }).open(),
      'a',
    ).data;
    expect([a, b, c]).toEqual(values);
  });

  test("that are unknown fit a Secret's data", async () => {
    const secret = object('Secret', 's', { data: { a: '${A}' }, stringData: { b: 'is ${A}' } });
    const opened = await app(
      { postBuild: { substituteFrom: from('Secret/gone') } },
      { 'app/s.yaml': yaml(secret) },
    ).open();
    expect(decoded(found(opened, 's', 'Secret'))).toEqual({ a: 'unknown--a', b: 'is unknown--a' });
    expect(hasStandIns(found(opened, 's', 'Secret'))).toBe(true);
  });

  test.each([
    ['v1.9.4', [], 1],
    ['v1.9.4', ['--feature-gates=StrictPostBuildSubstitutions=false'], 0],
    ['v1.8.5', [], 0],
  ])('that nobody sets fail under kustomize-controller %s %j: %i', async (tag, args, count) => {
    const spec = { template: { spec: { containers: [{ image: `kustomize-controller:${tag}`, args }] } } };
    const state = [object('Deployment', 'kustomize-controller', { spec }, 'apps/v1')];
    const errors = await app({ postBuild: { substitute: { A: 'a' } } }, USES).errors({ state });
    expect(errors).toEqual(Array(count).fill(expect.stringMatching(/^app\/a.yaml:2: .*variable not set.*"C"/)));
  });

  test.each([
    ['2.x', 1],
    ['2.8.x', 0],
  ])('that nobody sets fail under a FluxInstance of %s: %i', async (version, count) => {
    const state = [
      object('FluxInstance', 'flux', { spec: { distribution: { version } } }, 'fluxcd.controlplane.io/v1'),
    ];
    expect(await app({ postBuild: { substitute: { A: 'a' } } }, USES).errors({ state })).toHaveLength(count);
  });
});

needs('git', 'flux')('SOPS', () => {
  const secret = object('Secret', 's', { data: { a: ENC }, stringData: { b: ENC, c: 'plain' }, sops });

  test('leaves keys with unknown values', async () => {
    const options = { disableNameSuffixHash: true };
    const generated = { name: 'g', namespace: 'flux-system', files: ['values.yaml', 'key'], envs: ['vars'], options };
    const opened = await app(
      { decryption },
      {
        'app/kustomization.yaml': { resources: ['s.yaml'], secretGenerator: [generated] },
        'app/s.yaml': yaml(secret, { ...configMap('c', { host: ENC }), sops }),
        'app/values.yaml': yaml({ db: { password: ENC }, sops }),
        'app/key': { data: ENC, sops },
        'app/vars': `TOKEN=${ENC}\nsops_mac=${ENC}\nsops_version=3.9.0\n`,
      },
    ).open();
    const [s, g, c] = [found(opened, 's', 'Secret'), found(opened, 'g', 'Secret'), found(opened, 'c')];
    expect(decoded(s)).toEqual({ a: 'unknown--a', b: 'unknown--b', c: 'plain' });
    expect(decoded(g)).toEqual({
      'values.yaml': 'db:\n  password: unknown--password\n',
      key: 'unknown--key',
      TOKEN: 'unknown--token',
    });
    expect([c.data, c.sops, s.sops]).toEqual([{ host: 'unknown--host' }, undefined, undefined]);
    expect([s, g, c].map(hasStandIns)).toEqual([true, true, true]);
  });

  test('needs decryption', async () => {
    expect(await app({}, { 'app/s.yaml': yaml(secret) }).errors()).toEqual([
      'app/s.yaml:2: Secret s is encrypted with SOPS, and Kustomization app has no spec.decryption',
    ]);
  });
});

/** Serves a folder on loopback. */
async function serve(folder) {
  const asked = [];
  const server = http.createServer(({ url }, response) => {
    asked.push(url);
    if (url.endsWith('git-upload-pack')) return uploadPack(folder, url, response);
    fs.readFile(folder + url, (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { asked, address: `http://127.0.0.1:${server.address().port}` };
}

async function uploadPack(folder, url, response) {
  const isFirst = url.includes('?');
  const input = Buffer.concat(await response.req.toArray());
  const args = ['upload-pack', '--stateless-rpc', ...(isFirst ? ['--advertise-refs'] : []), folder];
  response.setHeader('Content-Type', `application/x-git-upload-pack-${isFirst ? 'advertisement' : 'result'}`);
  if (isFirst) response.write('001e# service=git-upload-pack\n0000');
  response.end(execaSync('git', args, { input, encoding: 'buffer', stripFinalNewline: false }).stdout);
}

needs('git', 'flux')('a remote resource', () => {
  test('is left out offline, fetched online, and kept if it is pinned', async () => {
    const remote = fleet({
      'v1.0.0/pinned.yaml': yaml(configMap('pinned')),
      'main/moving.yaml': yaml(configMap('moving')),
      'deploy/kustomization.yaml': 'resources: [../base.yaml]',
      'base.yaml': yaml(configMap('base')),
    });
    remote.git('tag', 'v2.0.0');
    const { asked, address } = await serve(remote.folder);
    const addresses = ['v1.0.0/pinned.yaml', 'main/moving.yaml', 'org/repo//deploy?ref=v2.0.0', 'gone.yaml'].map(
      (each) => `${address}/${each}`,
    );
    const made = app(
      { patches: [{ patch: yaml(configMap('moving', { spec: 'x' })) }] },
      {
        'app/kustomization.yaml': { resources: ['remote', 'own.yaml'], patches: [{ path: 'patch.yaml' }] },
        'app/remote/kustomization.yaml': { resources: addresses },
        'app/own.yaml': yaml(configMap('own')),
        'app/patch.yaml': yaml(configMap('pinned', { file: 'x' }), configMap('own', { file: 'x' })),
      },
    );
    const build = async (offline) => buildOf(await made.open({ offline }), 'app');
    expect(await build(true)).toEqual({ objects: [configMap('own', { file: 'x' })], unfetched: addresses });
    expect(asked).toEqual([]);
    expect(await build(false)).toEqual({
      objects: [
        configMap('pinned', { file: 'x' }),
        configMap('moving', { spec: 'x' }),
        configMap('base'),
        configMap('own', { file: 'x' }),
      ],
      unfetched: [addresses[3]],
    });
    expect(names((await build(true)).objects)).toEqual(['base', 'own', 'pinned']);
  });

  test('that is missing breaks nothing that needs it', async () => {
    const { asked, address } = await serve('');
    const opened = await app(
      {},
      {
        'app/kustomization.yaml': {
          resources: [`${address}/all.yaml`, 'own.yaml'],
          openapi: { path: `${address}/schema.json` },
          replacements: [
            {
              source: { kind: 'Service', name: 'remote' },
              targets: [{ select: { name: 'own' }, fieldPaths: ['data.a'] }],
            },
          ],
          configMapGenerator: [
            { name: 'remote', behavior: 'merge', literals: ['a=b'] },
            {
              name: 'board',
              namespace: 'flux-system',
              files: [`${address}/board.json`],
              options: { disableNameSuffixHash: true },
            },
          ],
        },
        'app/own.yaml': yaml(configMap('own', { a: 'own' })),
      },
    ).open();
    expect(await buildOf(opened, 'app')).toEqual({
      objects: [configMap('own', { a: 'own' }), configMap('board', { 'board.json': 'unknown--board-json' })],
      unfetched: ['all.yaml', 'schema.json', 'board.json'].map((name) => `${address}/${name}`),
    });
    expect(asked).toEqual([]);
  });
});
