import { selects } from '../../../fakes/cluster/label-selector.ts';
import { releaseBehind } from '../../../fakes/controllers/cause.ts';
import type { ClusterView } from '../../../fakes/controllers/cluster-view.ts';
import { placeOf } from '../../../fakes/controllers/flux/helm-release.ts';
import { isWorkload } from '../../../fakes/controllers/informer.ts';
import { allowances } from '../../../fakes/controllers/workloads/kinds/deployment-status.ts';
import { needsNewPods, replicasOf } from '../../../fakes/controllers/workloads/workload.ts';
import { distinct } from '../../../fakes/values/groups.ts';
import type { JsonObject, KubeObject } from '../../../fakes/values/json.ts';
import { objectAt, objectsAt, textAt, textsAt } from '../../../fakes/values/paths.ts';
import { groupOf, identity, impliedNamespace, objectName } from '../../objects/reference.ts';
import { entriesOf, type Entry } from '../../timeline/timeline.ts';
import { waitsFor } from '../../upgrade/flux/release-order.ts';
import { isUpgrade } from '../../upgrade/outcome.ts';
import type { Check } from '../check.ts';
import { Aftermath } from './aftermath.ts';
import { MAY_HANG } from './may-hang.ts';
import { failClosedWebhooks, podLinks, resolve } from './references.ts';

/** helm does not wait between two objects, nor Flux between releases, so a write can meet a webhook that has no pod. */
export const unreadyWebhooks: Check = {
  ...MAY_HANG,
  name: 'unready-webhooks',
  run(timeline, setting) {
    const upgrade = timeline.attempts.find(isUpgrade);
    if (upgrade === undefined) return [];
    const aftermath = new Aftermath(timeline, setting);
    const { before, now } = aftermath;
    const writes = entriesOf(upgrade).filter(({ cause }) => cause?.kind === 'apply');
    const releases = new Map(upgrade.outcomes.map(({ release }) => [placeOf(release), release]));
    const comesAfter = (a: KubeObject, b: KubeObject) =>
      waitsFor(placeOf(a), placeOf(b), (place) => releases.get(place));
    const configurations = ['Mutating', 'Validating'].flatMap((each) => now.list(`${each}WebhookConfiguration`));
    const found = configurations.flatMap((configuration) =>
      failClosedWebhooks(configuration).flatMap((webhook) => {
        const [namespace, name] = ['namespace', 'name'].map((key) => textAt(webhook, `clientConfig.service.${key}`));
        const service = now.get('Service', name!, namespace);
        const backends = (service ? podLinks(service) : []).flatMap((link) => (link.slot ? [] : resolve(link, now)));
        const [workload] = backends;
        if (!workload || !backends.every((each) => losesAllPods(each, before))) return [];
        const written = (object: KubeObject) =>
          writes.findIndex(({ after }) => after?.metadata.uid === object.metadata.uid);
        const owner = releaseBehind(writes[written(workload)]?.cause);
        if (!owner) return [];
        const from = Math.max(
          written(workload),
          before.get(configuration.kind, configuration.metadata.name) ? 0 : written(configuration),
        );
        const guarded = writes.find((write, i) => {
          const writer = releaseBehind(write.cause)!;
          const isOrdered = () => comesAfter(writer, owner) || comesAfter(owner, writer);
          return guards(webhook, write, now) && (placeOf(writer) === placeOf(owner) ? i > from : !isOrdered());
        })?.after;
        if (!guarded) return [];
        const message = `${objectName(workload)} has no ready pod for a while, so its webhook ${textAt(webhook, 'name')} may refuse ${objectName(guarded)}`;
        const mend = before.get(workload.kind, workload.metadata.name, namespace)
          ? `let ${objectName(workload)} keep a pod during a rollout: give it more replicas, or maxUnavailable: 0`
          : `write ${objectName(guarded)} in another release, with a dependsOn on ${placeOf(owner)}`;
        return [
          { message, objects: [workload, configuration], attempt: upgrade, cause: timeline.causeOf(workload), mend },
        ];
      }),
    );
    return distinct(found, ({ objects }) => identity(objects[0]!));
  },
};

function losesAllPods(workload: KubeObject, before: ClusterView): boolean {
  if (!isWorkload(workload)) return false;
  const former = before.get(workload.kind, workload.metadata.name, workload.metadata.namespace);
  if (former?.metadata.uid !== workload.metadata.uid) return true;
  if (!needsNewPods(workload, former) || workload.kind === 'DaemonSet') return false;
  if (workload.kind === 'StatefulSet') return replicasOf(workload) === 1;
  return (
    textAt(workload, 'spec.strategy.type') === 'Recreate' || allowances(workload).unavailable >= replicasOf(workload)
  );
}

function guards(webhook: JsonObject, { before, after: object, attempt }: Entry, now: ClusterView): boolean {
  const type = object && attempt.types.resolve([object.kind, groupOf(object)].filter(Boolean).join('.'));
  // The server never asks a webhook about these.
  if (!type || type.group === 'admissionregistration.k8s.io') return false;
  const wanted = { apiGroups: type.group, resources: type.plural, operations: before ? 'UPDATE' : 'CREATE' };
  const matches = (rule: JsonObject) =>
    Object.entries(wanted).every(([key, word]) => textsAt(rule, key).some((each) => [word, '*', '*/*'].includes(each)));
  const namespace = impliedNamespace(object);
  return (
    objectsAt(webhook, 'rules').some(matches) &&
    selects(objectAt(webhook, 'objectSelector'), object.metadata.labels) &&
    (!namespace || selects(objectAt(webhook, 'namespaceSelector'), now.get('Namespace', namespace)?.metadata.labels))
  );
}
