import type { Discovery } from '../../../../fakes/cluster/api.ts';
import { Cluster } from '../../../../fakes/cluster/cluster.ts';
import type { Remark } from '../../../../fakes/controllers/cause.ts';
import { FOREGROUND, ORPHAN } from '../../../../fakes/controllers/deletion/owners.ts';
import {
  FLUX_FINALIZER,
  isHelmRelease,
  isSuspended,
  recordedTarget,
  RELEASES,
  wantedTarget,
} from '../../../../fakes/controllers/flux/helm-release.ts';
import { isReconciledByFlux, KUSTOMIZATIONS } from '../../../../fakes/controllers/flux/kustomize/kustomization.ts';
import { RELEASE_SECRET_TYPE } from '../../../../fakes/helm/engine/release.ts';
import { pathOf } from '../../../../fakes/rest/paths.ts';
import { equal, type JsonObject, type KubeObject } from '../../../../fakes/values/json.ts';
import { finalizersOf, hasFinalizer, isHeldBy, isTerminating } from '../../../../fakes/values/object-metadata.ts';
import { textAt } from '../../../../fakes/values/paths.ts';
import type { ControlSpec, LiveCluster } from '../../../attempt/backend.ts';
import { VirtualClock } from '../../../attempt/clock.ts';
import { byIdentity, identity } from '../../../objects/reference.ts';
import { startControllers } from '../../fake/controllers.ts';
import { type Client, ignoring } from '../client.ts';
import { Turns } from '../turns.ts';

/**
 * Stands in for Flux where it deletes: a release that is deleted, moved or renamed, and what a deleted Kustomization held.
 * The fake controllers work on a copy of the cluster, and the real server is then asked to delete the same.
 */
export function uninstaller(client: Client, types: Discovery, control: ControlSpec, objects: LiveCluster['objects']) {
  const remarks: Remark[] = [];
  /** By uid: each HelmRelease as it was when Flux last looked at it. */
  const seen = new Map<string | undefined, KubeObject>();
  const turns = new Turns();

  /** Resolves to the objects that it has deleted or changed. */
  function run(isStalled: (object: KubeObject) => boolean): Promise<KubeObject[]> {
    return turns.take(async () => {
      const read = async (name: string) => {
        const type = types.resolve(name);
        return (type ? await client.read(pathOf(type)) : []).filter((each) => !isStalled(each));
      };
      const [releases, kustomizations] = [await read(RELEASES), await read(KUSTOMIZATIONS)];
      const formers = new Map(seen);
      for (const release of releases)
        if (!isSuspended(release) || !formers.has(release.metadata.uid)) seen.set(release.metadata.uid, release);
      const moved = releases.filter((release) => {
        const former = formers.get(release.metadata.uid);
        return former && !isSuspended(release) && !equal(installationOf(former), installationOf(release));
      });
      if (moved.length === 0 && ![...releases, ...kustomizations].some((each) => isHeldBy(each, FLUX_FINALIZER)))
        return [];

      const beforeMove = new Map(moved.map(({ metadata: { uid } }) => [uid, formers.get(uid)]));
      const seed = (await objects())
        .filter((object) => !isReconciledByFlux(object) || !isStalled(object))
        .map((object) => beforeMove.get(object.metadata.uid) ?? object);
      return copyBack(seed, await play(seed, moved));
    });
  }

  /** Resolves once it writes no more, so that nothing reaches the next cluster. */
  function finished(): Promise<void> {
    return turns.take(() => {});
  }

  async function play(seed: KubeObject[], moved: KubeObject[]): Promise<KubeObject[]> {
    const clock = new VirtualClock(Date.now());
    const cluster = new Cluster(seed, clock.now, control.server);
    const controllers = await startControllers(cluster, clock, { ...control, groups: ['flux'] });
    const flux = controllers.flux!.context;
    for (const release of moved) {
      const address = flux.addressOf(release)!;
      flux.api.update(address, { ...flux.api.get(address), spec: release.spec });
    }
    await controllers.settle();
    remarks.push(...(controllers.remarks ?? []));
    return cluster.objects();
  }

  /** The HelmReleases come last, since a script that waits for one goes on once it is gone. */
  async function copyBack(before: KubeObject[], after: KubeObject[]): Promise<KubeObject[]> {
    const left = byIdentity(after);
    const written: KubeObject[] = [];
    for (const object of before.toSorted((a, b) => Number(isReconciledByFlux(a)) - Number(isReconciledByFlux(b)))) {
      const { namespace, name, deletionTimestamp } = object.metadata;
      const [now, type] = [left.get(identity(object)), types.forKind(object.apiVersion, object.kind)];
      const finalizers = finalizersOf(now);
      const requests: [method: string, body: JsonObject, subresource?: string][] = [];
      const policy = finalizers.includes(FOREGROUND) ? 'Foreground' : 'Background';
      const propagationPolicy = finalizers.includes(ORPHAN) ? 'Orphan' : policy;
      const unheld = { metadata: { finalizers: finalizersOf(object).filter((each) => each !== FLUX_FINALIZER) } };
      if (!deletionTimestamp && (!now || isTerminating(now))) requests.push(['DELETE', { propagationPolicy }]);
      if (hasFinalizer(object, FLUX_FINALIZER) && !finalizers.includes(FLUX_FINALIZER))
        requests.push(['PATCH', unheld]);
      else if (now?.type === RELEASE_SECRET_TYPE && !equal(now.data, object.data))
        requests.push(['PATCH', { metadata: { labels: now.metadata.labels }, data: now.data }]);
      else if (now && isHelmRelease(now) && recordedTarget(object) && !recordedTarget(now))
        requests.push(['PATCH', { status: { history: null } }, type?.subresources.includes('status') ? '/status' : '']);

      for (const [method, body, subresource = ''] of type ? requests : [])
        await client.send(method, pathOf(type!, namespace, name) + subresource, body).catch(ignoring('NotFound'));
      if (requests.length > 0) written.push(object);
    }
    return written;
  }

  return { remarks, run, finished };
}

/** A change to any of this makes Flux uninstall the release. */
function installationOf(release: KubeObject): JsonObject {
  return { ...wantedTarget(release), chart: textAt(release, 'spec.chart.spec.chart') };
}
