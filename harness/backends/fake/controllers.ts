import type { Api } from '../../../fakes/cluster/api.ts';
import type { Cluster } from '../../../fakes/cluster/cluster.ts';
import { namespaceDefaults } from '../../../fakes/controllers/assumed/namespace-defaults.ts';
import { operatorSecrets } from '../../../fakes/controllers/assumed/operator-secrets.ts';
import type { Cause } from '../../../fakes/controllers/cause.ts';
import { ControlPlane } from '../../../fakes/controllers/control-plane.ts';
import {
  type Controller,
  type ControllerContext,
  type ControllerGroup,
  type Effect,
  isDeletion,
} from '../../../fakes/controllers/controller.ts';
import { collectedFromSeed, withLinkedOwners } from '../../../fakes/controllers/deletion/seeded-owners.ts';
import { DELETION } from '../../../fakes/controllers/deletion/table.ts';
import { helmController } from '../../../fakes/controllers/flux/helm-controller.ts';
import { kustomizeController } from '../../../fakes/controllers/flux/kustomize/controller.ts';
import { withKustomizationsAtRest } from '../../../fakes/controllers/flux/kustomize/kustomization.ts';
import type { KustomizeController } from '../../../fakes/controllers/flux/kustomize/manifests.ts';
import type { HelmController } from '../../../fakes/controllers/flux/sources.ts';
import { withReleasesAtRest } from '../../../fakes/controllers/flux/status.ts';
import { VOLUMES } from '../../../fakes/controllers/volumes/table.ts';
import { workloads } from '../../../fakes/controllers/workloads/table.ts';
import { InputError, NotModelled } from '../../../fakes/values/errors.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import type { ControlSpec, RunningControllers } from '../../attempt/backend.ts';
import { callCause } from '../../attempt/calls/call.ts';
import type { VirtualClock } from '../../attempt/clock.ts';
import type { ClusterCall } from '../../attempt/cluster-call.ts';
import { Bookkeeping } from './bookkeeping.ts';

/** Whoever sets a cluster up may make these, so one that a repository lacks may well be there. */
const OF_THE_PROVIDER = /^(storageclasses|priorityclasses|persistentvolumes)\b/;

/** What a fork takes over from the cluster that it copies. The work that its seed calls for is left until it settles, and is recorded. */
export interface Inherited extends Pick<ControllerContext, 'causeOf'> {
  /** The cluster without the bookkeeping so far. */
  shown: KubeObject[];
}

/** A seed with what the controllers would long since have written to its hand-written objects. */
export function seedAtRest(seed: KubeObject[], { groups }: Pick<ControlSpec, 'groups'>, now: number): KubeObject[] {
  return withLinkedOwners(groups.includes('flux') ? withKustomizationsAtRest(withReleasesAtRest(seed, now)) : seed);
}

/** Starts the controllers of a fake cluster, and lets them bring its seed to rest. */
export async function startControllers(
  cluster: Cluster,
  clock: VirtualClock,
  control: ControlSpec,
  { shown, causeOf }: Partial<Inherited> = {},
): Promise<RunningControllers & { apiOf(call: ClusterCall): Api; hooksOf(call: ClusterCall): ClusterCall['runHook'] }> {
  let flux: HelmController | undefined;
  let kustomize: KustomizeController | undefined;
  const table: Record<ControllerGroup, Controller[]> = {
    deletion: DELETION,
    volumes: VOLUMES,
    workloads: workloads(control),
    flux: [
      helmController(control.helmVersion ?? 4, (started) => (flux = started)),
      kustomizeController((started) => (kustomize = started)),
    ],
  };
  const { groups, isFleet, hasCharts } = control;
  if (isFleet || hasCharts) table.flux.push(operatorSecrets);
  if (isFleet) table.flux.push(namespaceDefaults);
  const controllers = groups.flatMap((group) =>
    table[group].map((each): [ControllerGroup, Controller] => [group, each]),
  );
  const knows = control.knownTypes(cluster.types);
  const isKnown = (type: string) => knows(type) && !(isFleet && OF_THE_PROVIDER.test(type));
  const plane = new ControlPlane(cluster, clock, controllers, isKnown, causeOf);
  const collected: KubeObject[] = [];
  plane.onEffect = (effect) => {
    if (effect.origin === 'deletion' && effect.before && isDeletion(effect)) collected.push(effect.before);
  };
  if (shown === undefined)
    await plane.settle().catch((error: unknown) => {
      throw error instanceof NotModelled ? new InputError(`not modelled, in the state: ${error.message}`) : error;
    });

  const effects: Effect[] = [];
  const bookkeeping = new Bookkeeping(shown && cluster.objects(), shown);
  plane.onEffect = (effect) => {
    if (effect.cause) effects.push(effect);
    bookkeeping.record(effect);
  };
  return {
    groups,
    notes: collectedFromSeed(collected),
    effects,
    remarks: plane.remarks,
    flux,
    kustomize,
    steer: (steering) => plane.steer(steering),
    settle: (timesOut) => plane.settle(timesOut),
    withoutBookkeeping: (objects) => bookkeeping.undo(objects),
    apiOf: (call) => plane.apiOf({ origin: 'call', cause: (change) => causeOfCall(call, isDeletion(change)) }),
    hooksOf: (call) =>
      groups.includes('workloads')
        ? // The script sees only what helm prints.
          (hook) =>
            plane.runHook(hook, undefined, causeOfCall(call, false)).then((end) => end && { failed: end.failed })
        : undefined,
  };
}

function causeOfCall(call: ClusterCall, deletes: boolean): Cause {
  const cause = callCause({ ...call, verb: call.invocation.meaning.verb }, deletes);
  return call.because ? { ...cause, because: call.because } : cause;
}
