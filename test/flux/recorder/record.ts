import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { project } from '../../project.ts';
import { conditionOf, endOf, TYPES } from '../outcome.ts';
import { filesOf } from '../scenarios/scenarios.ts';
import { CRDS } from './cluster.ts';
import { comeToRest, releasesAt } from './rest.ts';

const PLURALS = { HelmRelease: 'helmreleases', OCIRepository: 'ocirepositories' };

/** After each call, the script tells the recorder, and waits for its word to go on. */
const PACED = 'kubectl() { command kubectl "$@" || return; echo >&3; read -r <&3; }';

/** Runs a scenario on one schedule, and gives its end. Each step ends with Flux at rest, so that no race decides. */
export async function record(cluster, scenario, schedule, context) {
  const [{ client, sources, env }, { signal }] = [cluster, context];
  const [namespace, isLate] = [`${scenario.namespace}-${schedule}`, schedule === 'late'];
  const { folder, read } = project(filesOf({ ...scenario, namespace }), context);
  const rest = (options) => comeToRest(cluster, namespace, { signal, ...options });

  async function run(script, afterCall) {
    if (read(script).trim() === '') return;
    const options = { cwd: folder, env, signal, stdio: ['ignore', 'ignore', 'pipe', 'pipe'] };
    const bash = spawn('bash', ['-ec', `${PACED}\n. ./${script}`], options);
    const pace = async (channel) => {
      for await (const line of channel) {
        await afterCall?.();
        channel.write(line);
      }
    };
    const [[code], errors] = await Promise.all([once(bash, 'exit'), text(bash.stderr), pace(bash.stdio[3])]);
    if (code !== 0) throw new Error(`${script} ended with ${code}: ${errors}`);
  }

  await client.send('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  await sources.offer(namespace, () => path.join(folder, 'old'));
  for (const each of JSON.parse(read('state.json')).items.filter(({ kind }) => kind in PLURALS))
    await client.send('POST', `/apis/${each.apiVersion}/namespaces/${namespace}/${PLURALS[each.kind]}`, each);
  await rest();
  await run('setup.sh', rest);
  const before = await objectsAtRest(client, namespace, signal);

  const chartsSoFar = isLate ? undefined : path.join(folder, 'old');
  await sources.offer(namespace, () => chartsSoFar);
  await run('migration.sh', isLate ? undefined : rest);

  const order = scenario.arrivals ?? dependenciesFirst(await client.read(releasesAt(namespace)));
  for (const i of order.keys()) {
    await sources.offer(namespace, (name) => (order.indexOf(name) > i ? chartsSoFar : path.join(folder, 'new')));
    await rest();
  }
  const releases = await client.read(releasesAt(namespace));
  const isSuspended = (name) => releases.some(({ metadata, spec }) => metadata.name === name && spec.suspend);
  for (const name of order.filter(isSuspended)) {
    await client.send('PATCH', `${releasesAt(namespace)}/${name}`, { spec: { suspend: false } });
    await rest();
  }
  // This stands for the end of each release's interval.
  const ended = await rest({ asksAll: true });
  const after = await objectsAtRest(client, namespace, signal);

  // A release that waits or retries would take time from the scenarios that follow.
  for (const { metadata } of ended.filter((each) => conditionOf(each, 'Reconciling')))
    await client.send('PATCH', `${releasesAt(namespace)}/${metadata.name}`, { spec: { suspend: true } });
  return endOf(before, after, namespace);
}

function dependenciesFirst(releases) {
  const needs = new Map(releases.map(({ metadata, spec }) => [metadata.name, spec.dependsOn ?? []]));
  const upTo = (name) => (needs.has(name) ? [...needs.get(name).flatMap((each) => upTo(each.name)), name] : []);
  return [...new Set([...needs.keys()].flatMap(upTo))];
}

/** A scenario's objects, once none is on its way out or has lost its owner. */
export async function objectsAtRest(client, namespace, signal) {
  const types = Object.entries({ ...TYPES, [`/apis/${namespace}.example.com/v1`]: ['backups'] });
  const paths = [
    ...types.flatMap(([root, plurals]) => plurals.map((plural) => `${root}/namespaces/${namespace}/${plural}`)),
    ...['', '/persistentvolumeclaims'].map((tail) => `/api/v1/namespaces/${namespace}-files${tail}`),
    `${CRDS}/backups.${namespace}.example.com`,
  ];
  for (; ; await sleep(1000, undefined, { signal })) {
    const objects = (await Promise.all(paths.map((at) => client.read(at)))).flat();
    const uids = new Set(objects.map(({ metadata }) => metadata.uid));
    const stays = ({ metadata: { deletionTimestamp, ownerReferences = [] } }) =>
      !deletionTimestamp && ownerReferences.every(({ uid }) => uids.has(uid));
    if (objects.every(stays)) return objects;
  }
}
