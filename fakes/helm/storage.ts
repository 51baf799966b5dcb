import type { ResourceType } from '../cluster/api.ts';
import { unless } from '../values/errors.ts';
import { HelmError, prefixed, type Call } from './call.ts';
import { fromSecret, secretName, toSecret, type Release } from './release.ts';

export const NOT_FOUND = 'release: not found';
export const SYSTEM_LABELS = ['name', 'owner', 'status', 'version', 'createdAt', 'modifiedAt'];
export const MANAGER = { fieldManager: 'helm' };

export function isValidName(name: string): boolean {
  return name.length <= 53 && /^[a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*$/.test(name);
}

/** Every revision in a namespace, or in all of them. */
export function allRevisions(call: Call, namespace: string | undefined, labelSelector = 'owner=helm'): Release[] {
  return call.api.list(secrets(call), { namespace, labelSelector }).flatMap((secret) => fromSecret(secret) ?? []);
}

/** The revisions of a release, oldest first. */
export function revisionsOf(call: Call, name: string): Release[] {
  return allRevisions(call, call.namespace, `owner=helm,name=${name}`).sort((a, b) => a.version - b.version);
}

/** The revision that `--revision` names, or else the last. */
export function chosenRevision(call: Call, name = call.flags.args[0] ?? ''): Release {
  if (!isValidName(name)) throw new HelmError(`releaseContent: Release name is invalid: ${name}`);
  const version = call.flags.int('revision');
  const release = revisionsOf(call, name).findLast((revision) => version <= 0 || revision.version === version);
  if (release === undefined) throw new HelmError(NOT_FOUND);
  return version > 0 ? { ...release, labels: userLabels(release) } : release;
}

export function userLabels({ labels }: Release): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !SYSTEM_LABELS.includes(key)));
}

/** Stores a new revision, after dropping the oldest ones past `--history-max`. The deployed one always stays. */
export function addRevision(call: Call, release: Release): void {
  const [revisions, most] = [revisionsOf(call, release.name), call.flags.int('history-max', 10)];
  const deployed = revisions.findLast(({ info }) => info.status === 'deployed');
  const surplus = most > 0 && release.info.status !== 'pending-install' ? Math.max(revisions.length + 1 - most, 0) : 0;
  for (const old of revisions.filter((revision) => revision !== deployed).slice(0, surplus)) deleteRevision(call, old);
  const secret = stamped(call, release, 'createdAt');
  prefixed('create: failed to create', () => call.api.create(secrets(call), call.namespace, secret, MANAGER));
}

export function saveRevision(call: Call, release: Release): void {
  // A revision that was dropped to make room is not brought back.
  unless('NotFound', () => call.api.update(addressOf(call, release), stamped(call, release, 'modifiedAt'), MANAGER));
}

export function deleteRevision(call: Call, release: Release): void {
  call.api.delete(addressOf(call, release));
}

function stamped(call: Call, release: Release, label: string) {
  const secret = toSecret({
    ...release,
    labels: { [label]: String(Math.floor(call.clock.now() / 1000)), ...release.labels },
  });
  return { ...secret, metadata: { ...secret.metadata, namespace: call.namespace } };
}

function addressOf(call: Call, release: Release) {
  return { type: secrets(call), namespace: call.namespace, name: secretName(release) };
}

function secrets({ api }: Call): ResourceType {
  return api.types.forKind('v1', 'Secret') as ResourceType;
}
