import type { DeleteOptions } from '../../cluster/api.ts';
import type { KubeObject } from '../../values/json.ts';
import { byBytes } from '../../go/order.ts';
import { HelmError, isFailure, type Call, type Verb } from '../call.ts';
import { checkHooks, runHooks } from '../hooks.ts';
import { withStatus, type Release } from '../release.ts';
import { KEEP_POLICY, manifestObjects, resourcesOf } from '../resources.ts';
import { deleteRevision, isValidName, NOT_FOUND, revisionsOf, saveRevision } from '../storage.ts';
import { remove } from '../sync.ts';
import { timestamp } from '../times.ts';
import { waits, waitUntil } from '../wait.ts';

const PROPAGATIONS = new Map<string, DeleteOptions['propagation']>([
  ['background', 'Background'],
  ['foreground', 'Foreground'],
  ['orphan', 'Orphan'],
]);

/** Other kinds come after these, by name. */
const ORDER =
  `APIService Ingress IngressClass Service CronJob Job StatefulSet HorizontalPodAutoscaler Deployment ReplicaSet
  ReplicationController Pod DaemonSet RoleBinding Role ClusterRoleBinding ClusterRole CustomResourceDefinition
  PersistentVolumeClaim PersistentVolume StorageClass ConfigMap Secret ServiceAccount PodDisruptionBudget
  PodSecurityPolicy LimitRange ResourceQuota NetworkPolicy Namespace PriorityClass`.split(/\s+/);

export const uninstall: Verb = {
  summary: 'Deletes the objects of a release, save those that its manifest says to keep, and then its history',
  aliases: ['del', 'delete', 'un'],
  usage: 'RELEASE_NAME [...]',
  arity: [1, Infinity],
  flags: {
    both: '--cascade=string --description=string --dry-run --ignore-not-found --keep-history --no-hooks --timeout=duration',
    3: '--wait',
    4: '--wait[=watcher]',
  },
  effect: 'write',
  async run(call) {
    const shouldWait = waits(call);
    const cascade = call.flags.string('cascade', 'background');
    if (!PROPAGATIONS.has(cascade)) {
      throw new HelmError(`invalid cascade value (${cascade}). Must be "background", "foreground", or "orphan"`);
    }
    for (const name of call.flags.args) {
      await uninstallOne(call, name, shouldWait);
      call.stdout(`release "${name}" uninstalled\n`);
    }
  },
};

async function uninstallOne(call: Call, name: string, shouldWait: boolean): Promise<void> {
  const { flags } = call;
  const [isDryRun, keepsHistory] = [flags.bool('dry-run'), flags.bool('keep-history')];
  if (!isValidName(name))
    throw new HelmError(`${isDryRun ? 'releaseContent' : 'uninstall'}: Release name is invalid: ${name}`);
  const revisions = revisionsOf(call, name);
  const last = revisions.at(-1);
  if (last === undefined) {
    if (flags.bool('ignore-not-found') && !(isDryRun && call.major === 3)) return;
    throw new HelmError(isDryRun ? NOT_FOUND : `uninstall: Release not loaded: ${name}: ${NOT_FOUND}`);
  }
  if (isDryRun) return;
  if (last.info.status !== 'uninstalled') await dismantle(call, last, shouldWait);
  else if (keepsHistory) throw new HelmError(`the release named "${name}" is already deleted`);
  for (const revision of revisions) {
    if (!keepsHistory) deleteRevision(call, revision);
    else if (call.major === 4 && revision !== last && revision.info.status === 'deployed')
      saveRevision(call, withStatus(revision, 'superseded'));
  }
}

async function dismantle(call: Call, last: Release, shouldWait: boolean): Promise<void> {
  checkHooks(call, last, 'delete');
  const release = runHooks(call, { ...last, info: { ...last.info, deleted: timestamp(call.clock) } }, 'pre-delete');
  saveRevision(call, withStatus(release, 'uninstalling', 'Deletion in progress (or silently failed)'));
  const objects = manifestObjects(release.manifest).sort((a, b) => rank(a) - rank(b) || byBytes(a.kind, b.kind));
  // Helm leaves an object with any policy alone, and names it only if the policy is `keep`.
  const policy = ({ metadata }: KubeObject) => metadata.annotations?.[KEEP_POLICY]?.trim().toLowerCase();
  try {
    const doomed = resourcesOf(
      call,
      objects.filter((object) => policy(object) === undefined),
    );
    for (const resource of doomed) remove(call, resource, PROPAGATIONS.get(call.flags.string('cascade')));
    if (shouldWait) await waitUntil(call, doomed, 'gone');
  } catch (error) {
    throw isFailure(error) ? new HelmError(`failed to delete release: ${release.name}`) : error;
  }
  const description = call.flags.string('description') || 'Uninstallation complete';
  saveRevision(call, withStatus(runHooks(call, release, 'post-delete'), 'uninstalled', description));
  const kept = objects
    .filter((object) => policy(object) === 'keep')
    .map(({ kind, metadata }) => `[${kind}] ${metadata.name}\n`);
  if (kept.length > 0) call.stdout(`These resources were kept due to the resource policy:\n${kept.join('')}\n`);
}

function rank({ kind }: KubeObject): number {
  return ORDER.includes(kind) ? ORDER.indexOf(kind) : ORDER.length;
}
