import { find } from '../../../fakes/cluster/api.ts';
import { nameOf } from '../../../fakes/controllers/controller.ts';
import { placeOf } from '../../../fakes/controllers/flux/helm-release.ts';
import {
  awaitedBy,
  findKustomization,
  isKustomization,
} from '../../../fakes/controllers/flux/kustomize/kustomization.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { waitsFor } from '../flux/release-order.ts';
import type { UpgradeCluster } from '../flux/release-work.ts';
import { CannotTry, type Outcome, untried } from '../outcome.ts';

type FindKustomization = (place: string) => KubeObject | undefined;

/** What this change does to the health checks of a Kustomization. Those that depend on it have gone on, so that no loss is hidden. */
export function healthOutcome(release: KubeObject, { context, start, charts }: UpgradeCluster): Outcome | undefined {
  const atStart = (name: string, namespace = '') => start.inNamespace(namespace).find((each) => nameOf(each) === name);
  const before: FindKustomization = (place) => atStart(`Kustomization/${place}`, place.split('/')[0]);
  const former = before(placeOf(release));
  const failed = (message: string) => ({ release, status: 'failed', message }) as const;

  const child = deadlockOf(release, (place) => findKustomization(context.api, place));
  if (child && !(former && deadlockOf(former, before)))
    return failed(`it waits for ${nameOf(child)}, which depends on it`);

  // With `wait`, the objects are its own, and it makes them again.
  for (const object of awaitedBy(release, [])) {
    const [address, name] = [context.addressOf(object), nameOf(object)];
    if (address && find(context.api, address)) continue;
    if (atStart(name, object.metadata.namespace)) return failed(`its health check waits for ${name}, which is deleted`);
    if (former && awaitedBy(former, []).some((each) => nameOf(each) === name)) continue;
    const why = `its new health check waits for ${name}, which nothing here makes`;
    const maker = charts.isAnyMissing ? 'the missing chart that holds it, or ' : '';
    const mend = `correct the name, or give ${maker}the object with --state if an operator makes it`;
    return untried(release, new CannotTry(why, mend));
  }
  return undefined;
}

function deadlockOf(parent: KubeObject, findAt: FindKustomization): KubeObject | undefined {
  return awaitedBy(parent).find((each) => isKustomization(each) && waitsFor(placeOf(each), placeOf(parent), findAt));
}
