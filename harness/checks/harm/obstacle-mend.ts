import { FLUX_GROUP } from '../../../fakes/controllers/flux/helm-release.ts';
import { applierOf } from '../../../fakes/controllers/flux/kustomize/kustomization.ts';
import type { Obstacle } from '../../../fakes/controllers/flux/new-pods/obstacle.ts';
import { ENFORCE } from '../../../fakes/controllers/flux/new-pods/pod-security.ts';
import { needText } from '../../../fakes/controllers/workloads/pods/unmet-need.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { objectName } from '../../objects/reference.ts';
import { kubectlOn, patchCommand } from '../../timeline/commands.ts';
import { mendOf } from '../../timeline/mends.ts';

/** A command, unless the mend is a value that only the user has, or a change that a chart would undo. */
export function obstacleMend(obstacle: Obstacle): string {
  const workload = objectName(obstacle.workload);
  if (obstacle.kind === 'need') {
    const { need, former, because } = obstacle;
    if (former && because?.kind === 'prune') return mendOf({ ...because, because: undefined }, former)!;
    if (need.kind !== 'ServiceAccount') return `provide ${needText(need)}, or stop ${workload} from using it`;
    const { kind, namespace, name } = need;
    return kubectlOn('create', { apiVersion: 'v1', kind, metadata: { namespace, name } });
  }
  if (obstacle.kind === 'pod-security') {
    const { namespace, violations } = obstacle;
    const label = `${ENFORCE}=${violations[0]?.level === 'baseline' ? 'privileged' : 'baseline'}`;
    return isRendered(namespace)
      ? `label ${objectName(namespace)} with ${label} in its manifest`
      : kubectlOn('label', namespace, label, '--overwrite');
  }
  const { quota, resource, needed } = obstacle;
  if (needed === undefined) return `set ${resource} for each container of ${workload}`;
  return isRendered(quota)
    ? `raise ${resource} of ${objectName(quota)} to ${needed} in its manifest`
    : patchCommand(quota, { spec: { hard: { [resource]: needed } } });
}

function isRendered(object: KubeObject): boolean {
  return (object.metadata.labels?.[`${FLUX_GROUP}/name`] ?? applierOf(object)) !== undefined;
}
