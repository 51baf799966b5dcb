import type { Api, WriteOptions } from '../../cluster/api.ts';
import { type Owner, ownersOf, withOwners } from '../../cluster/ownership/owners.ts';
import { step } from '../../cluster/ownership/parts.ts';
import type { KubeObject } from '../../cluster/value.ts';
import type { World } from '../../tool.ts';
import { Failure, hasReason } from '../failure.ts';
import { LAST_APPLIED } from '../last-applied.ts';
import type { Call } from '../verb.ts';
import type { Found } from '../visit.ts';

const CONFLICT_ADVICE = `Please review the fields above--they currently have other managers. Here
are the ways you can resolve this warning:
* If you intend to manage all of these fields, please re-run the apply
  command with the \`--force-conflicts\` flag.
* If you do not intend to manage all of the fields, please edit your
  manifest to remove references to the fields that should keep their
  current managers.
* You may co-own fields by updating your manifest to match the existing
  value; in this case, you'll become the manager if the other manager(s)
  stop managing the field (remove it from their configuration).
See https://kubernetes.io/docs/reference/using-api/server-side-apply/#conflicts`;

export function applyOnServer({ flags, write }: Call, { api }: World, found: Found): KubeObject {
  const options = {
    ...write,
    fieldManager: flags.string('field-manager', 'kubectl'),
    force: flags.bool('force-conflicts'),
  };
  try {
    const applied = api.patch(found, 'apply', found.object, options).object;
    return adoptClientSide(api, found, applied, options)
      ? api.patch(found, 'apply', found.object, options).object
      : applied;
  } catch (error) {
    throw hasReason(error, 'Conflict') ? new Failure(`${error.message}\n${CONFLICT_ADVICE}`) : error;
  }
}

/** Hands the fields of earlier client-side applies to this manager, so that applying again drops those it omits. */
function adoptClientSide(api: Api, found: Found, applied: KubeObject, options: WriteOptions): boolean {
  const record = applied.metadata.annotations?.[LAST_APPLIED];
  if (record === undefined) return false;
  const path = ['metadata', 'annotations', LAST_APPLIED].map((key) => `f:${key}`).reduce(step, '');
  const holdsRecord = (operation: string) => (owner: Owner) => owner.operation === operation && owner.fields.has(path);
  let object = applied;
  // Under kubectl's own manager the record is kept, by giving it an owner of its own.
  if (options.fieldManager === 'kubectl' && !ownersOf(object).some(holdsRecord('Apply'))) {
    const { apiVersion, kind } = applied;
    const metadata = { name: found.name, namespace: found.namespace, annotations: { [LAST_APPLIED]: record } };
    const keeper = { ...options, fieldManager: 'kubectl-last-applied', force: false };
    object = api.patch(found, 'apply', { apiVersion, kind, metadata }, keeper).object;
  }
  const owners = ownersOf(object);
  const managers = owners.filter(holdsRecord('Update')).map(({ manager }) => manager);
  const old = owners.filter(
    (each) => each.operation === 'Update' && !each.subresource && managers.includes(each.manager),
  );
  const own = owners.find(
    (each) => each.operation === 'Apply' && !each.subresource && each.manager === options.fieldManager,
  );
  const heir = own ?? old[0];
  if (!heir || old.length === 0) return false;
  const fields = [heir, ...old]
    .filter((each) => each.apiVersion === heir.apiVersion)
    .flatMap((each) => [...each.fields]);
  const merged = { ...heir, manager: options.fieldManager ?? '', operation: 'Apply', fields: new Set(fields) };
  const others = owners.filter((each) => each !== own && !old.includes(each));
  const value = withOwners(object, [...others, merged]).metadata.managedFields;
  api.patch(found, 'json', [{ op: 'replace', path: '/metadata/managedFields', value }], {
    ...options,
    force: undefined,
  });
  return true;
}
