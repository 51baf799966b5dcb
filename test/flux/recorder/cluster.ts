import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { startProcess } from '../../../harness/backends/real/controllers/program.ts';
import { startDaemon } from '../../../harness/backends/real/daemon.ts';
import { kubeconfigFor, startServer } from '../../../harness/backends/real/server.ts';
import { removeFolder, temporaryFolder } from '../../../harness/system/cleanup.ts';
import { findKubernetesPrograms } from '../../../harness/system/programs.ts';
import { DATABASES } from '../../harness/upgrade/pairs/rehearsal.ts';
import { conditionOf } from '../outcome.ts';
import { playNodes } from './nodes.ts';
import { startSources } from './sources.ts';

export const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

const CONTROLLERS = [
  ...['garbage-collector', 'namespace', 'persistentvolumeclaim-protection'],
  ...['deployment', 'replicaset', 'statefulset', 'job', 'disruption'],
].map((name) => `${name}-controller`);

const FLAGS = {
  // By default both listen on every address.
  'metrics-addr': '0',
  'health-addr': '127.0.0.1:0',
  concurrent: '64',
  // The recorder asks for each retry that it needs.
  'min-retry-delay': '3s',
  'kube-api-qps': '1000',
  'kube-api-burst': '1000',
};

/** kustomize-controller sees only the Kustomizations that have this label, so the recorder decides whose turn it is. */
export const TURN = 'example.com/turn';

const KUSTOMIZE_FLAGS = {
  ...FLAGS,
  'watch-label-selector': TURN,
  'no-remote-bases': 'true',
  // Its cache could still hold the revision before.
  'feature-gates': 'DirectSourceFetch=true',
};

/** One API server, controller manager and Flux for all scenarios. `crds` is a folder of Flux's CRDs. */
export async function startCluster(helmController, crds, kustomizeController) {
  const server = await startServer();
  const { client } = server;
  const url = `https://127.0.0.1:${client.connection.port}`;
  const definitions = fs.readdirSync(crds).map((name) => parse(fs.readFileSync(path.join(crds, name), 'utf8')));
  for (const crd of [DATABASES, ...definitions]) await client.send('POST', CRDS, crd);
  await server.until('the CRDs', async () =>
    (await client.read(CRDS)).every((crd) => conditionOf(crd, 'Established')?.status === 'True'),
  );

  // Both helm-controller and kubectl find the server by this home.
  const home = temporaryFolder();
  fs.mkdirSync(path.join(home, '.kube'));
  fs.writeFileSync(path.join(home, '.kube/config'), kubeconfigFor(server, url), { mode: 0o600 });

  const [manager, kubectl] = ['kube-controller-manager', 'kubectl'].map((name) => findKubernetesPrograms(name)[0]);
  const env = { HOME: home, PATH: `${path.dirname(kubectl)}:${process.env.PATH}` };
  const sources = await startSources(client);
  const running = [
    sources,
    playNodes(server, url, env),
    startProcess(manager, server, url, CONTROLLERS),
    startDaemon(path.resolve(helmController), FLAGS, home),
    ...(kustomizeController ? [startDaemon(path.resolve(kustomizeController), KUSTOMIZE_FLAGS, home)] : []),
  ];
  async function stop() {
    await Promise.all(running.map((each) => each.stop()));
    await server.stop();
    removeFolder(home);
  }
  return { client, sources, env, stop };
}
