import { Cluster } from '../../../fakes/cluster/cluster.ts';
import type { Backend } from '../../attempt/backend.ts';
import { answerCall } from './requests.ts';

export const fakeBackend: Backend = {
  async open(seed, clock, control) {
    const cluster = new Cluster(seed, clock.now);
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
