import { Cluster } from '../../../fakes/cluster/cluster.ts';
import { withLinkedOwners } from '../../../fakes/controllers/deletion/seeded-owners.ts';
import type { Backend } from '../../attempt/backend.ts';
import { answerCall } from './requests.ts';

export const fakeBackend: Backend = {
  async open(seed, clock, control) {
    const cluster = new Cluster(control?.groups.length ? withLinkedOwners(seed) : seed, clock.now);
    const controllers = control?.groups.length
      ? await (await import('./controllers.ts')).startControllers(cluster, clock, control)
      : undefined;
    return {
      types: cluster.types,
      controllers,
      objects: () => Promise.resolve(cluster.objects()),
      answer: (call) => answerCall(controllers?.apiOf(call) ?? cluster, call),
      close: () => Promise.resolve(),
    };
  },
  stop: () => Promise.resolve(),
};
