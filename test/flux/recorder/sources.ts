import { createHash } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { create } from 'tar';
import { parse } from 'yaml';
import { listen } from '../../../harness/backends/real/server.ts';
import { patchStatus, watch } from './watch.ts';

const ROOT = '/apis/source.toolkit.fluxcd.io/v1';
const PLURALS = ['helmcharts', 'ocirepositories'];

/** Stands in for source-controller: serves archives on loopback, and names them in the status of each source. */
export async function startSources(client) {
  const archives = new Map();
  const server = http.createServer(({ url }, response) => response.end(archives.get(url)));
  const port = await listen(server);
  /** By namespace: gives the folder of the charts that are on offer to a release with its pin, if any are. */
  const offers = new Map();

  function serve(file, cwd, entry, { creationTimestamp }) {
    if (!archives.has(file)) archives.set(file, create({ cwd, gzip: true, sync: true }, [entry]).read());
    const digest = `sha256:${createHash('sha256').update(archives.get(file)).digest('hex')}`;
    return { url: `http://127.0.0.1:${port}${file}`, path: file, digest, lastUpdateTime: creationTimestamp };
  }

  function artifactOf({ kind, metadata, spec }) {
    const { namespace, name } = metadata;
    // Flux names a HelmChart NAMESPACE-RELEASE. An OCIRepository here has the name of its release and of its chart.
    const [release, chart] = kind === 'HelmChart' ? [name.slice(namespace.length + 1), spec.chart] : [name, name];
    const cwd = offers.get(namespace)?.(release, spec?.version);
    if (!cwd || !fs.existsSync(path.join(cwd, chart))) return null;
    const artifact = serve(`/${namespace}/${path.basename(cwd)}/${chart}.tgz`, cwd, chart, metadata);
    const { version } = parse(fs.readFileSync(path.join(cwd, chart, 'Chart.yaml'), 'utf8'));
    return { ...artifact, revision: kind === 'HelmChart' ? version : `${version}@${artifact.digest}` };
  }

  async function publish(source, at) {
    const [artifact, observedGeneration] = [artifactOf(source), source.metadata.generation];
    const { status } = source;
    if (status?.observedGeneration !== observedGeneration || status.artifact?.url !== artifact?.url)
      await patchStatus(client, at, { observedGeneration, artifact });
  }

  const watches = PLURALS.map((plural) => watch(client, ROOT, plural, publish));
  return {
    async offer(namespace, folderOf) {
      offers.set(namespace, folderOf);
      for (const at of PLURALS.map((plural) => `${ROOT}/namespaces/${namespace}/${plural}`))
        for (const source of await client.read(at)) await publish(source, `${at}/${source.metadata.name}`);
    },
    /** Makes a folder the revision of the GitRepository that has its namespace's name. */
    async push(namespace, folder) {
      const at = `${ROOT}/namespaces/${namespace}/gitrepositories/${namespace}`;
      const { metadata } = await client.send('GET', at);
      const artifact = serve(`/${namespace}/${path.basename(folder)}.tgz`, folder, '.', metadata);
      const revision = `main@${artifact.digest}`;
      await patchStatus(client, at, { observedGeneration: metadata.generation, artifact: { ...artifact, revision } });
    },
    /** The version of the chart that is on offer to a HelmRelease. */
    versionFor({ metadata: { namespace, name }, spec: { chart, chartRef } }) {
      const source = chartRef
        ? { kind: chartRef.kind, metadata: { namespace, name: chartRef.name } }
        : { kind: 'HelmChart', metadata: { namespace, name: `${namespace}-${name}` }, spec: chart.spec };
      return artifactOf(source)?.revision.split('@')[0];
    },
    stop() {
      for (const each of watches) each.stop();
      server.close().closeAllConnections();
    },
  };
}
