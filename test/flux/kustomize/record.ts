import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { ignoring } from '../../../harness/backends/real/client.ts';
import { project } from '../../project.ts';
import { conditionOf } from '../outcome.ts';
import { TURN } from '../recorder/cluster.ts';
import { objectsAtRest } from '../recorder/record.ts';
import { comeToRest, REQUESTED_AT } from '../recorder/rest.ts';
import { endOf } from './outcome.ts';
import { REPOSITORY, ROOT } from './scenarios/objects.ts';
import { filesOf } from './scenarios/scenarios.ts';

/** Runs a scenario on one schedule, and gives its end. Kustomizations take turns, so that no race decides. */
export async function record(cluster, scenario, schedule, context) {
  const [{ client, sources, env }, { signal }] = [cluster, context];
  const namespace = `${scenario.namespace}-${schedule}`;
  const flux = `flux-${namespace}`;
  const own = (text) => text.replace(/\bNS\b/g, namespace).replaceAll('flux-system', flux);
  const files = Object.entries({ ...filesOf(scenario), 'flux.json': JSON.stringify([REPOSITORY, ROOT]) });
  const { folder, read } = project(Object.fromEntries(files.map(([name, text]) => [name, own(text)])), context);
  const pathOf = ({ apiVersion }, plural) => `/apis/${apiVersion}/namespaces/${flux}/${plural}`;
  const kustomizations = pathOf(ROOT, 'kustomizations');

  async function turn(name) {
    const [at, request] = [`${kustomizations}/${name}`, randomUUID()];
    const patch = (metadata) => client.send('PATCH', at, { metadata }).catch(ignoring('NotFound'));
    await patch({ labels: { [TURN]: 'now' }, annotations: { [REQUESTED_AT]: request } });
    do await sleep(1000, undefined, { signal });
    while ((await client.read(at)).some((each) => isAtWork(each, request)));
    await patch({ labels: { [TURN]: null } });
    if (scenario.charts) await comeToRest(cluster, namespace, { signal });
    return objectsAtRest(client, namespace, signal);
  }

  /** Goes round until a round ends as the one before it did. Forward, the root is first and the others go by name. */
  async function settle(isBackward, first = [flux]) {
    for (let last; ;) {
      const names = (await client.read(kustomizations)).map(({ metadata }) => metadata.name);
      const order = [...first, ...names.filter((name) => name !== flux)];
      let objects;
      for (const name of isBackward ? order.reverse() : order) objects = await turn(name);
      const all = [...objects, ...(await client.read(kustomizations))];
      const general = JSON.parse(JSON.stringify(all).replaceAll(flux, 'flux-system'));
      const end = JSON.stringify({ ...endOf([], general, namespace), messages: undefined });
      if (end === last) return general;
      last = end;
    }
  }

  const [repository, root] = JSON.parse(read('flux.json'));
  await client.send('POST', '/api/v1/namespaces', { metadata: { name: flux } });
  await client.send('POST', pathOf(REPOSITORY, 'gitrepositories'), repository);
  await client.send('POST', kustomizations, root);
  await sources.offer(namespace, (release, version) => path.join(folder, 'charts', version));
  await sources.push(flux, path.join(folder, 'old'));
  const before = await settle(scenario.startsBackward);
  context.expect(endOf([], before, namespace).messages, 'the old revision must come up').toEqual([]);

  await execa('bash', ['-e', 'migration.sh'], { cwd: folder, env, extendEnv: false });
  // kubectl would have waited for these.
  for (const { metadata } of await client.read(kustomizations))
    if (metadata.deletionTimestamp) await turn(metadata.name);
  if (schedule === 'prompt') await settle(false);
  await sources.push(flux, path.join(folder, 'new'));
  const after = await settle(schedule === 'backward');

  // A rehearsal tries a suspended Kustomization as if it were resumed. The root would suspend it again, so it gets no turn.
  const suspended = after.filter(({ spec }) => spec?.suspend);
  for (const { metadata } of suspended)
    await client.send('PATCH', `${kustomizations}/${metadata.name}`, { spec: { suspend: false } });
  return endOf(before, suspended.length > 0 ? await settle(false, []) : after, namespace);
}

function isAtWork(kustomization, request) {
  const { metadata, spec, status } = kustomization;
  if (status.lastHandledReconcileAt !== request) return true;
  // The first reconciliation answers the request, and only adds the finalizer.
  return (
    metadata.deletionTimestamp ||
    (!spec.suspend && (conditionOf(kustomization, 'Ready')?.status ?? 'Unknown') === 'Unknown')
  );
}
