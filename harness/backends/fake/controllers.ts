import type { Api } from '../../../fakes/cluster/api.ts';
import type { Cluster } from '../../../fakes/cluster/cluster.ts';
import { ControlPlane } from '../../../fakes/controllers/control-plane.ts';
import {
  type Controller,
  type ControllerGroup,
  type Effect,
  isDeletion,
} from '../../../fakes/controllers/controller.ts';
import { collectedFromSeed } from '../../../fakes/controllers/deletion/seeded-owners.ts';
import { DELETION } from '../../../fakes/controllers/deletion/table.ts';
import { VOLUMES } from '../../../fakes/controllers/volumes/table.ts';
import { WORKLOADS } from '../../../fakes/controllers/workloads/table.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import type { ControlSpec, RunningControllers } from '../../attempt/backend.ts';
import { commandLine } from '../../attempt/calls/call.ts';
import type { VirtualClock } from '../../attempt/clock.ts';
import type { ClusterCall } from '../../attempt/cluster-call.ts';
import { Bookkeeping } from './bookkeeping.ts';

/** Starts the controllers of a fake cluster, and lets them bring its seed to rest. */
export async function startControllers(
  cluster: Cluster,
  clock: VirtualClock,
  control: ControlSpec,
): Promise<RunningControllers & { apiOf(call: ClusterCall): Api }> {
  const table: Record<ControllerGroup, Controller[]> = {
    deletion: DELETION,
    volumes: VOLUMES,
    workloads: WORKLOADS,
    flux: [],
  };
  const { groups } = control;
  const controllers = groups.flatMap((group) =>
    table[group].map((each): [ControllerGroup, Controller] => [group, each]),
  );
  const plane = new ControlPlane(cluster, clock, controllers, control.knownTypes(cluster.types));
  const collected: KubeObject[] = [];
  plane.onEffect = (effect) => {
    if (effect.origin === 'deletion' && effect.before && isDeletion(effect)) collected.push(effect.before);
  };
  await plane.settle();

  const effects: Effect[] = [];
  const bookkeeping = new Bookkeeping();
  plane.onEffect = (effect) => {
    if (effect.cause) effects.push(effect);
    bookkeeping.record(effect);
  };
  return {
    groups,
    notes: collectedFromSeed(collected),
    effects,
    steer: (steering) => plane.steer(steering),
    settle: () => plane.settle(),
    withoutBookkeeping: (objects) => bookkeeping.undo(objects),
    apiOf: (call) =>
      plane.apiOf({
        origin: 'call',
        cause: (change) => ({ step: `${isDeletion(change) ? 'deleted' : 'changed'} by ${commandLine(call)}` }),
      }),
  };
}
