import { selects, spellSelector } from '../../../fakes/cluster/label-selector.ts';
import { type ClusterView, isGranted, isOperated, mayMake } from '../../../fakes/controllers/cluster-view.ts';
import { placeOf } from '../../../fakes/controllers/flux/helm-release.ts';
import { podOf } from '../../../fakes/controllers/workloads/parts/template.ts';
import { replicasOf } from '../../../fakes/controllers/workloads/workload.ts';
import { show } from '../../../fakes/go/value.ts';
import { at, entries, equal, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { isTerminating } from '../../../fakes/values/object-metadata.ts';
import { objectsAt, textAt, valueAt } from '../../../fakes/values/paths.ts';
import { byIdentity, groupOf, identity, objectName } from '../../objects/reference.ts';
import { patchCommand } from '../../timeline/commands.ts';
import { mendOf } from '../../timeline/mends.ts';
import { type Check, countingObjects, type Observation } from '../check.ts';
import { Aftermath } from './aftermath.ts';
import { type Link, podSourcesWith, REFERENCE_KINDS, resolve } from './references.ts';

const ROLL_BACK = { spec: { upgrade: { remediation: { remediateLastFailure: true } } } };

export const brokenReferences: Check = {
  type: 'broken-reference',
  severity: 'error',
  title: 'Broken references',
  label: 'Broken',
  summary: 'A Service, a route, a webhook or a binding no longer finds its pods, its Service or its role.',
  advice: 'Point it at the new name, or keep the old one.',
  showsCause: true,
  clause: countingObjects('reference breaks', 'references break'),
  run(timeline, setting) {
    const aftermath = new Aftermath(timeline, setting);
    const formers = byIdentity(aftermath.start.filter(referenceKindOf));
    return timeline.whole.after.flatMap((object) => {
      const links = isTerminating(object) ? [] : (referenceKindOf(object)?.linksOf(object) ?? []);
      const former = formers.get(identity(object));
      return links.flatMap((link) => breakOf(object, link, former, aftermath) ?? []).slice(0, 1);
    });
  },
};

function referenceKindOf(object: KubeObject) {
  return REFERENCE_KINDS[`${groupOf(object)}/${object.kind}`];
}

function breakOf(
  object: KubeObject,
  link: Link,
  former: KubeObject | undefined,
  aftermath: Aftermath,
): Observation | undefined {
  const { before, now } = aftermath;
  if (resolve(link, now).length > 0) return undefined;
  const kind = referenceKindOf(object)!;
  const formerLinks = former ? kind.linksOf(former) : [];
  const isAsBefore = formerLinks.some((each) => equal({ ...each, slot: '' }, { ...link, slot: '' }));
  const replaced = isAsBefore ? [] : formerLinks.filter(({ slot }) => slot === link.slot);
  const lost = [link, ...replaced].flatMap((each) => resolve(each, before)).filter((each) => replicasOf(each) > 0);
  const [target] = lost;
  if (!target || [object, ...lost].some((each) => aftermath.isUnsettled(each))) return undefined;
  if (mayResolve(link, aftermath) || (!kind.isGlobal && isLeftOver(object, aftermath))) return undefined;

  const { attempt, cause } = aftermath.blame(isAsBefore ? lost : [object, ...lost]);
  const failure = aftermath.failureBehind(cause);
  const message = `${objectName(object)} ${lackIn(link, now)}, so ${kind.harm}`;
  const mend =
    cause?.kind === 'prune'
      ? mendOf({ ...cause, because: undefined }, target)
      : failure && cause?.kind === 'apply' && cause.operation === 'upgrade'
        ? patchCommand(failure.release, ROLL_BACK)
        : `make ${objectName(object)} agree with ${objectName(target)}, or with what replaces it`;
  const details = failure && [`the upgrade of ${placeOf(failure.release)} stops halfway`];
  return { message, details, objects: [object], attempt, cause, mend, isKnockOn: failure !== undefined };
}

/** Whether the real cluster may have the target all the same. */
function mayResolve(link: Link, { before, now }: Aftermath): boolean {
  const neighbours = now.inNamespace(link.namespace ?? '');
  if (link.kind !== 'Pod') {
    const { kind, name, namespace } = link;
    if (now.get(kind, name, namespace)) return false;
    // The server has more roles of its own than are modelled.
    const isUnseen =
      !before.get(kind, name, namespace) && (!now.isKnown(kind) || /^system:|^extension-apiserver-/.test(name));
    return isUnseen || neighbours.some((each) => mayMake(each, name));
  }
  if (resolve({ ...link, port: undefined }, now).length > 0) return false;
  const terms = entries(link.selector);
  // A leader marks its own pod, as Patroni's and Vault's do.
  const labelsItself = (pod: JsonObject) => {
    const given = terms.filter(([key]) => at(pod, 'metadata', 'labels', key) !== undefined);
    const agrees = selects({ matchLabels: Object.fromEntries(given) }, valueAt(pod, 'metadata.labels'));
    return agrees && isGranted(pod, 'patch', 'pods', neighbours);
  };
  // Pods may now come from an operator, if its custom resource is new or has changed.
  const formers = byIdentity(before.inNamespace(link.namespace ?? '').filter(isOperated));
  const isNewMaker = (each: KubeObject) =>
    !equal(formers.get(identity(each))?.spec, each.spec) &&
    !/Secret|Certificate|Issuer/.test(each.kind) &&
    terms.some(([, value]) => mayMake(each, textAt(value, '')));
  return (
    terms
      .flatMap((term) => podSourcesWith(term, now, link.namespace))
      .map(podOf)
      .some(labelsItself) || neighbours.filter(isOperated).some(isNewMaker)
  );
}

/** Nothing uses it any more: its release has been removed on purpose, or the accounts that it names have. */
function isLeftOver(object: KubeObject, aftermath: Aftermath): boolean {
  const subjects = objectsAt(object, 'subjects');
  const isGone = (subject: JsonObject) => {
    const address = [
      'ServiceAccount',
      textAt(subject, 'name'),
      textAt(subject, 'namespace') || object.metadata.namespace,
    ] as const;
    return aftermath.before.get(...address) && !aftermath.now.get(...address);
  };
  return (
    aftermath.outcomeOf(object)?.status === 'uninstalled' || (object.roleRef !== undefined && subjects.every(isGone))
  );
}

function lackIn(link: Link, now: ClusterView): string {
  const hasOnlyLostPort = resolve({ ...link, port: undefined }, now).length > 0;
  const port = show(link.port ?? '');
  if (link.kind === 'Pod')
    return hasOnlyLostPort
      ? `targets the port ${port}, which its pods lack`
      : `selects no pod with ${spellSelector({ matchLabels: link.selector })}`;
  const name = [link.kind, link.namespace, link.name].filter(Boolean).join('/');
  return hasOnlyLostPort ? `names the port ${port}, which ${name} lacks` : `names ${name}, which does not exist`;
}
