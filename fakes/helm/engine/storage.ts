import type { ResourceType } from '../../cluster/api.ts';
import { unless } from '../../values/errors.ts';
import type { Action, Context } from './action.ts';
import { prefixed } from './errors.ts';
import { fromSecret, secretName, toSecret, type Release } from './release.ts';

export const NOT_FOUND = 'release: not found';
export const SYSTEM_LABELS = ['name', 'owner', 'status', 'version', 'createdAt', 'modifiedAt'];

export function isValidName(name: string): boolean {
  return name.length <= 53 && /^[a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*$/.test(name);
}

/** Every revision in a namespace, or in all of them. */
export function allRevisions(context: Context, namespace: string | undefined, labelSelector = 'owner=helm'): Release[] {
  return context.api.list(secrets(context), { namespace, labelSelector }).flatMap((secret) => fromSecret(secret) ?? []);
}

/** The revisions of a release, oldest first. */
export function revisionsOf(context: Context, name: string): Release[] {
  return allRevisions(context, context.storageNamespace, `owner=helm,name=${name}`).sort(
    (a, b) => a.version - b.version,
  );
}

export function userLabels({ labels }: Release): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !SYSTEM_LABELS.includes(key)));
}

/** Stores a new revision, after dropping the oldest ones past `maxHistory`. The deployed one always stays. */
export function addRevision(context: Action, release: Release): void {
  const { api, storageNamespace, fieldManager, maxHistory: most = 0 } = context;
  const revisions = revisionsOf(context, release.name);
  const deployed = revisions.findLast(({ info }) => info.status === 'deployed');
  const surplus = most > 0 && release.info.status !== 'pending-install' ? Math.max(revisions.length + 1 - most, 0) : 0;
  for (const old of revisions.filter((revision) => revision !== deployed).slice(0, surplus))
    deleteRevision(context, old);
  const secret = stamped(context, release, 'createdAt');
  prefixed('create: failed to create', () => api.create(secrets(context), storageNamespace, secret, { fieldManager }));
}

export function saveRevision(context: Context, release: Release): void {
  const { api, fieldManager } = context;
  const secret = stamped(context, release, 'modifiedAt');
  // A revision that was dropped to make room is not brought back.
  unless('NotFound', () => api.update(addressOf(context, release), secret, { fieldManager }));
}

export function deleteRevision(context: Context, release: Release): void {
  context.api.delete(addressOf(context, release));
}

/** The release's Secret, with the time in a label. */
function stamped({ clock, storageNamespace }: Context, release: Release, label: string) {
  const labels = { [label]: String(Math.floor(clock.now() / 1000)), ...release.labels };
  return toSecret({ ...release, labels }, storageNamespace);
}

function addressOf(context: Context, release: Release) {
  return { type: secrets(context), namespace: context.storageNamespace, name: secretName(release) };
}

function secrets({ api }: Context): ResourceType {
  return api.types.forKind('v1', 'Secret') as ResourceType;
}
