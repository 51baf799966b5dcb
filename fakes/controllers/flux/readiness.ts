import { find } from '../../cluster/api.ts';
import type { Action } from '../../helm/engine/action.ts';
import { isReady } from '../../helm/engine/readiness.ts';
import type { Release } from '../../helm/engine/release.ts';
import { manifestObjects, resourcesOf } from '../../helm/engine/resources.ts';
import type { KubeObject } from '../../values/json.ts';
import { objectAt, objectsAt, textAt } from '../../values/paths.ts';
import { isCore, nameOf } from '../controller.ts';
import { configOf } from '../workloads/pods/needed-config.ts';

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet'];
const NEEDED = ['ConfigMap', 'Secret', 'PersistentVolumeClaim'];

/**
 * Flux waits for a release to become ready, and that is taken to happen. But it cannot where new pods need an object
 * that helm has just deleted. Gives the error then.
 */
export async function whyNeverReady(helm: Action, release: Release, deleted: KubeObject[]) {
  const missed = deleted.filter((object) => NEEDED.some((kind) => isCore(object, kind)));
  if (missed.length === 0 || !helm.clock.controllers?.includes('workloads')) return undefined;
  const workloads = manifestObjects(release.manifest).filter(({ kind }) => WORKLOADS.includes(kind));
  for (const resource of resourcesOf(helm, workloads)) {
    const needs = needsOf(objectAt(resource.object, 'spec.template') as KubeObject);
    const lacking = missed.find(
      ({ kind, metadata: { namespace, name } }) =>
        namespace === resource.namespace && needs.some((need) => need.kind === kind && need.name === name),
    );
    const isUp = () => isReady(resource.type, find(helm.api, resource) ?? resource.object, helm);
    if (lacking && !(await helm.clock.waitUntil(isUp, 0)))
      return `timeout waiting for ${nameOf(resource.object)}: its new pods need ${nameOf(lacking)}, which helm deletes`;
  }
  return undefined;
}

function needsOf(pod: KubeObject): { kind: string; name: string }[] {
  const claims = objectsAt(pod, 'spec.volumes').map((volume) => textAt(volume, 'persistentVolumeClaim.claimName'));
  return [...configOf(pod), ...claims.map((name) => ({ kind: 'PersistentVolumeClaim', name }))];
}
