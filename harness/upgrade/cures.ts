import { apiVersionOf } from '../../fakes/cluster/api.ts';
import { placeOf } from '../../fakes/controllers/flux/helm-release.ts';
import { Writer } from '../../fakes/controllers/writer.ts';
import { equal, type Json, type KubeObject } from '../../fakes/values/json.ts';
import { valueAt } from '../../fakes/values/paths.ts';
import { byIdentity, identity } from '../objects/reference.ts';
import { cached } from '../system/cached.ts';
import { kubectlOn, kubectlWords } from '../timeline/commands.ts';
import type { UpgradeCluster } from './flux/release-work.ts';
import { allOutcomes, type Cure, hasFailed, type UpgradeAttempt } from './outcome.ts';

/** A cure may let a release get as far as the next refusal, or let another release go on. */
const MOST_ROUNDS = 4;

/** Deleting one of these, or a custom resource, may delete data. That is no usual cure. */
const HOLDERS = ['PersistentVolumeClaim', 'PersistentVolume', 'Namespace', 'CustomResourceDefinition'];

/**
 * A failure stops helm before it prunes, so it may hide a loss. This gives the upgrade as it goes once each failure that
 * has a usual cure has had it, or undefined if none has. The failures of `failed` get the cures that worked.
 */
export async function afterCures(
  failed: UpgradeAttempt,
  follow: (cures: Cure[]) => Promise<UpgradeAttempt>,
): Promise<UpgradeAttempt | undefined> {
  const existing = byIdentity(failed.whole.before);
  const cures = new Map<string, Cure>();
  /** The server refuses these even as new objects. */
  const incurable = new Set<string>();
  let [last, tried]: [UpgradeAttempt, Cure[]] = [failed, []];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    for (const { release, refusals = [] } of allOutcomes(last).filter(hasFailed))
      for (const { address, sent, live } of refusals) {
        const { type, namespace, name } = address;
        const id = identity({ apiVersion: apiVersionOf(type), kind: type.kind, metadata: { namespace, name } });
        const object = existing.get(id);
        if (object && tried.some((cure) => cure.object === object)) incurable.add(id);
        else if (object && live && !type.custom && !HOLDERS.includes(type.kind))
          cures.set(id, { release, object, isOrphaning: keepsItsPods(live, sent) });
      }
    for (const { release, mayInstall } of last.outcomes.filter(hasFailed))
      if (mayInstall) cached(cures, identity(release), () => ({ release }));
    const next = [...cures].flatMap(([id, cure]) => (incurable.has(id) ? [] : cure));
    if (next.length === 0) return undefined;
    if (next.length === tried.length && next.every((cure) => tried.includes(cure))) break;
    [last, tried] = [await follow(next), next];
  }
  for (const outcome of allOutcomes(failed).filter(hasFailed))
    outcome.cures = tried.flatMap(({ release, object, isOrphaning }) =>
      object && identity(release) === identity(outcome.release)
        ? kubectlOn('delete', object, ...flagsFor(isOrphaning))
        : [],
    );
  return { ...last, cures: tried };
}

/** Does to a cluster what the cures would, before its upgrade. */
export function applyCures(cures: Cure[], { context, renderedAsInstalls }: UpgradeCluster): void {
  for (const { release, object, isOrphaning } of cures) {
    if (object === undefined) {
      renderedAsInstalls.add(placeOf(release));
      continue;
    }
    const args = kubectlWords('delete', object, ...flagsFor(isOrphaning));
    const cause = { kind: 'call', call: { command: 'kubectl', args, verb: 'delete' }, isDeletion: true } as const;
    new Writer(context).sendDelete(object, cause, { propagation: isOrphaning ? 'Orphan' : 'Background' });
  }
}

function flagsFor(isOrphaning = false): string[] {
  return isOrphaning ? ['--cascade=orphan'] : [];
}

/** A new StatefulSet adopts the old pods only if it selects them. Any others would hold the names of its own. */
function keepsItsPods(live: KubeObject, sent: Json): boolean {
  const selector = valueAt(sent, 'spec.selector');
  return live.kind === 'StatefulSet' && (selector === undefined || equal(selector, valueAt(live, 'spec.selector')));
}
