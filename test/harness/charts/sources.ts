import { createHash } from 'node:crypto';
import http from 'node:http';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { MissingChart } from '../../../harness/charts/pin.ts';
import { planUpgrade } from '../../../harness/charts/plan.ts';
import { ReleaseCharts } from '../../../harness/charts/release-charts.ts';
import { archive } from '../../fakes/helm/archive.ts';
import { chart } from '../upgrade/charts.ts';
import { repository } from './repository.ts';

const sha = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

export const packageOf = (name, version, templates = {}, files = {}) =>
  archive(...Object.entries(chart(name, templates, { version, ...files })));

/** A server on loopback. `answer` gives a body, or a status with headers and a body. */
export async function serve(answer) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url);
    const answered = answer(request) ?? [404];
    if (answered === 'hang up') return request.socket.destroy();
    if (answered === 'hang') return;
    const [status, headers, body = ''] = Array.isArray(answered) ? answered : [200, {}, answered];
    response.writeHead(status, { 'content-length': Buffer.byteLength(body), ...headers }).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}

const refusal = (request, login) =>
  login && request.headers.authorization !== `Basic ${btoa(login)}`
    ? [401, { 'www-authenticate': 'Basic realm="charts"' }]
    : undefined;

/** A chart repository. `packages` are by `NAME VERSION`, and may change while it runs. */
export function chartRepository(packages, login) {
  return serve((request) => {
    const entries = {};
    for (const [name, version] of Object.keys(packages).map((each) => each.split(' ')))
      (entries[name] ??= []).push({ apiVersion: 'v2', name, version, urls: [`${name}@${version}.tgz`] });
    if (request.url === '/index.yaml') return refusal(request, login) ?? JSON.stringify({ apiVersion: 'v1', entries });
    return refusal(request, login) ?? packages[decodeURIComponent(request.url).slice(1, -4).replace('@', ' ')];
  });
}

/** A registry with the charts under `charts/`, by `NAME TAG`. Without a login it wants a token, which anyone gets. */
export async function registry(packages, login) {
  const manifestOf = (bytes) => {
    const part = (type, content) => ({
      mediaType: `application/vnd.cncf.helm.${type}`,
      digest: sha(content),
      size: content.length,
    });
    const layers = [part('chart.content.v1.tar+gzip', bytes)];
    return JSON.stringify({ schemaVersion: 2, config: part('config.v1+json', CONFIG), layers });
  };
  const server = await serve((request) => {
    const { pathname, searchParams } = new URL(request.url, server.url);
    if (pathname === '/token') return '{"token": "anyone", "access_token": "anyone"}';
    if (refusal(request, login)) return refusal(request, login);
    if (!login && request.headers.authorization !== 'Bearer anyone')
      return [401, { 'www-authenticate': `Bearer realm="${server.url}/token",service="charts"` }];
    const [, name, what, reference] = /^\/v2\/charts\/([^/]+)\/(\w+)\/(.*)/.exec(pathname) ?? [];
    const own = Object.entries(packages).flatMap(([key, bytes]) =>
      key.startsWith(`${name} `) ? [[key.split(' ')[1], bytes]] : [],
    );
    if (what === 'blobs') return [CONFIG, ...own.map(([, bytes]) => bytes)].find((each) => sha(each) === reference);
    if (what === 'tags') {
      const from = own.findIndex(([tag]) => tag === searchParams.get('last')) + 1;
      const tags = own.slice(from, from + 2).map(([tag]) => tag);
      const more = from + 2 < own.length && { link: `<${pathname}?last=${tags[1]}>; rel="next"` };
      return [200, { ...more }, JSON.stringify({ name, tags })];
    }
    const [, bytes] = own.find(([tag, each]) => [tag, sha(manifestOf(each))].includes(reference)) ?? [];
    const headers = bytes && {
      'content-type': 'application/vnd.oci.image.manifest.v1+json',
      'docker-content-digest': sha(manifestOf(bytes)),
    };
    return bytes && [200, headers, manifestOf(bytes)];
  });
  return { ...server, url: `oci://${server.host}/charts`, digestOf: (key) => sha(manifestOf(packages[key])) };
}

const CONFIG = '{"apiVersion": "v2", "name": "any", "version": "0.0.0"}';

export const source = (kind, spec, name = 'main') => ({
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  kind,
  metadata: { name, namespace: 'a' },
  spec: { interval: '1h', ...spec },
});

export const helmRelease = (name, spec) => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name, namespace: 'a' },
  spec: { interval: '1h', ...spec },
});

export const asking = (chart, version, kind = 'HelmRepository', more = {}) =>
  helmRelease('app', { chart: { spec: { chart, version, sourceRef: { kind, name: 'main' }, ...more } } });

export const referring = (kind) => helmRelease('app', { chartRef: { kind, name: 'main' } });

export const finding = (objects) => (kind, _, name) =>
  objects.find((each) => each.kind === kind && each.metadata.name === name);

/** A fleet whose revisions are the folders old/ and new/, with a cache and a helm configuration of its own. */
export function fleet(files = {}, major = 4) {
  const made = repository({ 'old/.keep': '', 'new/.keep': '', ...files });
  const at = (name) => path.join(made.folder, name);
  for (const name of ['SEATRIAL_CACHE', 'HELM_CONFIG_HOME', 'HELM_CACHE_HOME', 'DOCKER_CONFIG'])
    vi.stubEnv(name, at(`.${name}`));
  onTestFinished(() => void vi.unstubAllEnvs());
  const plan = ({ offline = false, named = {}, given, ...spec } = {}) => {
    const side = (name, prefix) => {
      const own = { folder: at(name), prefix };
      const filesOf = async (ref) =>
        ref.name !== 'main'
          ? undefined
          : ref.kind === 'ExternalArtifact'
            ? { ...own, folder: at(`${name}/artifact`) }
            : own;
      return { ...own, named, filesOf };
    };
    const repositories = { old: side('old', 'main:'), new: side('new', '') };
    return planUpgrade({ base: 'main', new: given && at(given), ...spec }, major, { repositories, offline });
  };
  /** A new run. It gives the chart of a release as `NAME VERSION`, or says why Flux fails or seatrial doubts. */
  const run = async (options) => {
    const charts = new ReleaseCharts(await plan(options));
    const load = (release, objects = [source('GitRepository', {}), source('Bucket', {})], side = 'new') =>
      charts[`${side}Chart`](finding(objects), release);
    const get = (...args) =>
      load(...args).then(
        ({ name, metadata }) => `${name} ${metadata.version}`,
        (error) =>
          error instanceof MissingChart
            ? `${error.mend ? 'doubt' : 'failure'}: ${error.message}`
            : Promise.reject(error),
      );
    return Object.assign(get, { load, charts });
  };
  return { ...made, at, plan, run };
}
