import { parseJson, stringifyJson } from '../../../fakes/encoding/json.ts';
import { equal, type Json, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { objectsAt, textAt, valueAt, withValue } from '../../../fakes/values/paths.ts';
import { groupBy } from '../../../fakes/values/groups.ts';

/** An object of the seed, and the same as the server has created it. */
export interface Created {
  object: KubeObject;
  stored: KubeObject;
}

/**
 * The server gives each object a new uid, and its creator all of its fields. This gives the merge patches that point an
 * object's references at the new uids, and then restore its managedFields.
 */
export function metadataRepairs(all: Created[]): (created: Created) => JsonObject[] {
  const groups = groupBy(all, ({ object }) => textAt(object, 'metadata.uid'));
  const byUid = new Map(groups.map((group) => [group[0].object.metadata.uid, group]));

  function newUid(reference: Json | undefined, namespace: string | undefined): string {
    const uid = textAt(reference, 'uid');
    // Copies of an object in a hand-written state may share a uid.
    const copies = (uid && byUid.get(uid)?.map(({ stored }) => stored.metadata)) || [];
    const meant = copies.find((copy) => copy.name === textAt(reference, 'name') && copy.namespace === namespace);
    return (meant ?? copies[0])?.uid ?? uid;
  }

  return ({ object, stored }) => {
    const references = objectsAt(object, 'metadata.ownerReferences');
    const renewed = references.map((each) => ({ ...each, uid: newUid(each, stored.metadata.namespace) }));
    const claim = object.kind === 'PersistentVolume' ? valueAt(object, 'spec.claimRef') : undefined;
    const claimUid = newUid(claim, textAt(claim, 'namespace'));
    const patches: JsonObject[] = [];
    if (!equal(renewed, references)) patches.push({ metadata: { ownerReferences: renewed } });
    if (claimUid !== textAt(claim, 'uid')) patches.push(withValue<JsonObject>({}, 'spec.claimRef.uid', claimUid));

    const { managedFields } = object.metadata;
    if (!managedFields) return patches;
    // An owner reference is listed there by its uid.
    const managedKey = (reference: Json | undefined) => JSON.stringify(`k:{"uid":"${textAt(reference, 'uid')}"}`);
    const text = references.reduce(
      (result, reference, i) => result.replaceAll(managedKey(reference), () => managedKey(renewed[i])),
      stringifyJson(managedFields),
    );
    return [...patches, { metadata: { managedFields: parseJson(text) } }];
  };
}
