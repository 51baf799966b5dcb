import { groupBy } from '../../../../fakes/values/groups.ts';
import { at, type KubeObject } from '../../../../fakes/values/json.ts';
import { objectsAt, textAt } from '../../../../fakes/values/paths.ts';
import { RBAC_GROUP } from '../../../attempt/rights/rules.ts';
import { groupOf } from '../../../objects/reference.ts';
import type { Subject } from '../clean-run/subject.ts';

type Keys = (object: KubeObject) => string[];

/** The script's rights come from it, so no probe takes it out of the state. */
export function grantsRights(object: KubeObject, { spec: { serviceAccount = 'none' } }: Subject): boolean {
  const { kind, metadata } = object;
  const isAccount = kind === 'ServiceAccount' && `${metadata.namespace}/${metadata.name}` === serviceAccount;
  return isAccount || (serviceAccount !== 'none' && groupOf(object) === RBAC_GROUP);
}

/**
 * Some objects of a state, with all that goes when they go and all that holds them up. No call names such objects, but
 * a controller may delete them: a sample without them would lose no claim, whatever the script did.
 */
export function withRelatives(objects: KubeObject[], state: KubeObject[]): Set<KubeObject> {
  return withHolders([...reach(objects, namesOf, state, holdersOf)], state);
}

/** Some objects of a state, with their owners and the like, without which a controller would delete them. */
export function withHolders(objects: KubeObject[], state: KubeObject[]): Set<KubeObject> {
  return reach(objects, holdersOf, state, namesOf);
}

/** Adds each object of the state whose `otherKeys` meet the `ownKeys` of one that is already there. */
function reach(start: KubeObject[], ownKeys: Keys, state: KubeObject[], otherKeys: Keys): Set<KubeObject> {
  const pairs = state.flatMap((object) => otherKeys(object).map((key) => ({ key, object })));
  const index = new Map(groupBy(pairs, ({ key }) => key).map((group) => [group[0].key, group]));
  const found = new Set(start);
  for (const object of found) {
    for (const other of ownKeys(object).flatMap((key) => index.get(key) ?? [])) found.add(other.object);
  }
  return found;
}

/** The keys by which other objects refer to this one. */
function namesOf(object: KubeObject): string[] {
  const { uid, namespace, name } = object.metadata;
  if (object.kind === 'PersistentVolumeClaim') return [`uid ${uid}`, `claim ${namespace}/${name}`];
  return object.kind === 'HelmRelease' ? [`uid ${uid}`, `release ${namespace}/${name}`] : [`uid ${uid}`];
}

/** An object's owners, a volume's claim, and the release that installed it or that it records. */
function holdersOf(object: KubeObject): string[] {
  const { metadata } = object;
  const claim = at(object, 'spec', 'claimRef');
  const label = (key: string) => metadata.labels?.[key];
  const annotation = (key: string) => metadata.annotations?.[`meta.helm.sh/release-${key}`];
  return [
    ...objectsAt(metadata, 'ownerReferences').map((owner) => `uid ${textAt(owner, 'uid')}`),
    `claim ${textAt(claim, 'namespace')}/${textAt(claim, 'name')}`,
    `release ${label('helm.toolkit.fluxcd.io/namespace')}/${label('helm.toolkit.fluxcd.io/name')}`,
    `release ${annotation('namespace')}/${annotation('name')}`,
    ...(label('owner') === 'helm' ? [`release ${metadata.namespace}/${label('name')}`] : []),
  ];
}
