import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring } from '../../../harness/backends/real/client.ts';
import { conditionOf } from '../outcome.ts';

export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';

export const releasesAt = (namespace) => `/apis/helm.toolkit.fluxcd.io/v2/namespaces/${namespace}/helmreleases`;

/**
 * Waits until Flux has no more to do in a namespace. No length of silence shows that, so a release that may still retry
 * is asked to reconcile, until that changes nothing. With `asksAll`, every release is asked.
 */
export async function comeToRest({ client, sources }, namespace, { signal, asksAll = false }) {
  for (let askedAt; ; await sleep(1000, undefined, { signal })) {
    const releases = await client.read(releasesAt(namespace));
    if (releases.some(isAtWork)) continue;

    const open = releases.filter((each) => asksAll || !isFinished(each, sources.versionFor(each)));
    const progress = JSON.stringify(releases.map(progressOf));
    if (open.length === 0 || progress === askedAt) return releases;

    askedAt = progress;
    const metadata = { annotations: { [REQUESTED_AT]: randomUUID() } };
    for (const { name } of open.map((each) => each.metadata))
      await client.send('PATCH', `${releasesAt(namespace)}/${name}`, { metadata }).catch(ignoring('NotFound'));
  }
}

function isAtWork(release) {
  const { metadata, spec, status } = release;
  const request = metadata.annotations?.[REQUESTED_AT];
  if (metadata.deletionTimestamp || (request && request !== status.lastHandledReconcileAt)) return true;
  return !spec.suspend && (conditionOf(release, 'Ready')?.status ?? 'Unknown') === 'Unknown';
}

function isFinished(release, version) {
  const { metadata, spec, status } = release;
  const isCurrent =
    status.observedGeneration === metadata.generation && status.lastAttemptedRevision?.split('+')[0] === version;
  const hasEnded = conditionOf(release, 'Stalled') || conditionOf(release, 'Ready')?.status === 'True';
  return spec.suspend || (isCurrent && hasEnded && !conditionOf(release, 'Reconciling'));
}

function progressOf(release) {
  const { metadata, status } = release;
  // Some retries never end, and no scenario counts further than this.
  const failures = [status.installFailures, status.upgradeFailures].map((count = 0) => Math.min(count, 3));
  const [{ name, chartVersion, configDigest } = {}] = status.history ?? [];
  const { reason } = conditionOf(release, 'Ready') ?? {};
  return [metadata.uid, metadata.generation, reason, failures, name, chartVersion, configDigest];
}
