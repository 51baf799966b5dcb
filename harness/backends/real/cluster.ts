import { typeName } from '../../../fakes/cluster/api.ts';
import { Cluster } from '../../../fakes/cluster/cluster.ts';
import { CRDS } from '../../../fakes/cluster/types/built-in.ts';
import { HELM_RELEASE_CRD } from '../../../fakes/cluster/types/implied.ts';
import { type ApiPath, pathOf } from '../../../fakes/rest/paths.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import type { ClusterCall } from '../../attempt/cluster-call.ts';
import type { LiveCluster } from '../../attempt/backend.ts';
import { observe } from './access.ts';
import { runCall } from './call.ts';
import { settleDefinitions } from './definitions.ts';
import { requireHelm } from './programs.ts';
import { seedServer } from './seed.ts';
import type { Server } from './server.ts';

interface RealCluster extends Omit<LiveCluster, 'close'> {
  /** Ends the calls that are under way, so that none of them writes to the next cluster. */
  idle(): Promise<void>;
}

/** Wipes the server and seeds it. */
export async function openCluster(
  server: Server,
  kubectl: string,
  seed: KubeObject[],
  now: () => number,
): Promise<RealCluster> {
  await server.wipe();
  await settleDefinitions(server);
  const fake = new Cluster(seed, now);
  let { types } = fake;

  // With no controllers, whatever was neither seeded nor written by a call is the server's own, or an implied CRD.
  const known = new Map<string, { type: ApiPath['type']; addresses: Set<string> }>();
  function note(type: ApiPath['type'], namespace: string | undefined, name: string) {
    const entry = known.get(typeName(type)) ?? { type, addresses: new Set() };
    known.set(typeName(type), entry);
    entry.addresses.add(`${namespace ?? ''}/${name}`);
  }
  const definitions = [HELM_RELEASE_CRD, ...fake.list(CRDS)];
  for (const { type, namespace, object } of await seedServer(server, seed, definitions)) {
    note(type, namespace, object.metadata.name);
  }

  const closing = new AbortController();
  const calls = new Set<Promise<unknown>>();
  function track<T>(work: Promise<T>): Promise<T> {
    calls.add(work);
    return work.finally(() => calls.delete(work));
  }

  async function answer(request: ClusterCall): Promise<number> {
    const program = request.command === 'helm' ? requireHelm(request.setting.helmVersion) : kubectl;
    const signal = AbortSignal.any([request.signal, closing.signal]);
    let hasChangedTypes = false;
    const exit = await runCall(server, program, { ...request, signal }, async (exchange) => {
      const access = await track(observe(server.client, exchange, request.invocation.meaning.fieldSelector));
      if (exchange.method !== 'GET') {
        for (const { metadata } of access.objects) note(exchange.route.type, metadata.namespace, metadata.name);
        hasChangedTypes ||= access.type === typeName(CRDS);
      }
      request.accessed(access);
    });
    if (hasChangedTypes) ({ types } = new Cluster((await settleDefinitions(server)).definitions, now));
    return exit;
  }

  return {
    // Callers keep this object, so each method looks up the current types.
    types: {
      all: () => types.all(),
      resolve: (spelling) => types.resolve(spelling),
      forKind: (apiVersion, kind) => types.forKind(apiVersion, kind),
    },
    async objects() {
      const lists = [...known.values()].map(async ({ type, addresses }) =>
        (await server.client.read(pathOf(type))).filter(({ metadata: { namespace = '', name } }) =>
          addresses.has(`${namespace}/${name}`),
        ),
      );
      return (await Promise.all(lists)).flat();
    },
    answer: (request) => track(answer(request)),
    async idle() {
      closing.abort();
      await Promise.allSettled(calls);
    },
  };
}
