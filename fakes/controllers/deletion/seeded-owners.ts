import { splitApiVersion } from '../../cluster/api.ts';
import { uidFrom } from '../../cluster/identity.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { ownerReferencesOf } from '../../values/object-metadata.ts';
import { textAt, withValue } from '../../values/paths.ts';
import { counted, firstLines } from '../../values/text.ts';
import { isCore, nameOf } from '../controller.ts';

/**
 * A hand-written state may leave the uid out of an owner, or out of a reference to it. The name then says which owner
 * is meant, so both get the same uid. Otherwise the collector would take the owner to be gone.
 */
export function withLinkedOwners(given: KubeObject[]): KubeObject[] {
  if (!given.some(({ metadata }) => metadata.ownerReferences)) return given;
  const seed = [...given, ...impliedOwners(given)];
  const byAddress = new Map(seed.map((each) => [addressKey(each, each.metadata.name, each.metadata.namespace), each]));
  const assigned = new Map<KubeObject, string>();

  function link(reference: JsonObject, { metadata: { namespace = 'default' } }: KubeObject): JsonObject {
    const [name, uid] = [textAt(reference, 'name'), textAt(reference, 'uid')];
    const owner = byAddress.get(addressKey(reference, name, namespace)) ?? byAddress.get(addressKey(reference, name));
    if (!owner) return reference;
    if (owner.metadata.uid) return withValue(reference, 'uid', uid || owner.metadata.uid);
    if (!assigned.has(owner)) assigned.set(owner, uid || uidFrom(nameOf(owner)));
    return withValue(reference, 'uid', assigned.get(owner));
  }
  const linked = seed.map((object) =>
    ownerReferencesOf(object).reduce<KubeObject>(
      (result, reference, i) => withValue(result, ['metadata', 'ownerReferences', i], link(reference, object)),
      object,
    ),
  );
  return linked.map((object, i) => withValue(object, 'metadata.uid', assigned.get(seed[i]!) ?? object.metadata.uid));
}

/** The script never sees these objects, so the user has to hear of them. */
export function collectedFromSeed(objects: KubeObject[]): string[] {
  if (objects.length === 0) return [];
  const names = firstLines(objects.map(nameOf).sort(), 5).join(', ');
  const why = 'whose owner is missing from it, or whose owner or namespace is being deleted';
  return [`the controllers first deleted ${counted(objects.length, 'object')} of the state ${why}: ${names}`];
}

/** The namespaces that own something, and are in the state only because they have content. */
function impliedOwners(seed: KubeObject[]): KubeObject[] {
  const implied = new Set(seed.map(({ metadata }) => metadata.namespace));
  for (const object of seed) if (isCore(object, 'Namespace')) implied.delete(object.metadata.name);
  const owners = seed
    .flatMap(ownerReferencesOf)
    .filter(({ apiVersion, kind }) => apiVersion === 'v1' && kind === 'Namespace');
  const names = new Set(owners.map((owner) => textAt(owner, 'name')).filter((name) => implied.has(name)));
  return [...names].map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }));
}

function addressKey(of: JsonObject, name: string, namespace = ''): string {
  return `${splitApiVersion(textAt(of, 'apiVersion')).group}/${textAt(of, 'kind')}/${namespace}/${name}`;
}
