import { find, typeName } from '../../../cluster/api.ts';
import { typeNameOf } from '../../../cluster/types/served.ts';
import { NotModelled } from '../../../values/errors.ts';
import { at, equal, type KubeObject } from '../../../values/json.ts';
import { hasFinalizer, isTerminating } from '../../../values/object-metadata.ts';
import { textAt, valueAt } from '../../../values/paths.ts';
import type { SyncCause } from '../../cause.ts';
import { type Controller, type ControllerContext, nameOf, reread, whyDeleted } from '../../controller.ts';
import { Writer } from '../../writer.ts';
import { dependenciesOf, FLUX_FINALIZER, isReadyRelease, isRemote, isSuspended, placeOf } from '../helm-release.ts';
import { isSatisfied } from '../ready-expression.ts';
import { type Readiness, REQUESTED_AT, statusAfter, writeStatus } from '../status.ts';
import { applyManifests, Refused } from './apply.ts';
import {
  applierOf,
  awaitedBy,
  findKustomization,
  hasSetting,
  inventoryEntry,
  inventoryOf,
  isKustomization,
  isPrunable,
  isReconciledByFlux,
  prunesWhenDeleted,
} from './kustomization.ts';
import type { KustomizeController, Manifests, SyncResult } from './manifests.ts';

const RECONCILE_MS = 1000;
/** The fields of a spec that decide which objects are built. */
const BUILT_FROM = ['path', 'sourceRef', 'targetNamespace', 'components', 'namePrefix', 'nameSuffix'];

/**
 * kustomize-controller. It applies and prunes what is on offer. With nothing on offer, as on a snapshot, it only prunes
 * the inventory of a Kustomization that is deleted. `onStart` gets the means to give it manifests.
 */
export function kustomizeController(onStart: (controller: KustomizeController) => void): Controller {
  return (context) => {
    const controller: KustomizeController = { wake };
    onStart(controller);

    function wake(seen: KubeObject): void {
      const delay = !isTerminating(seen) ? RECONCILE_MS : controller.manifests?.deletesLate ? 10 * RECONCILE_MS : 0;
      context.schedule(seen, delay, async () => {
        const [kustomization, { manifests }] = [reread(context, seen), controller];
        // Its deletion has a turn of its own.
        if (kustomization === undefined || isTerminating(kustomization) !== isTerminating(seen)) return;
        // A real one has begun to prune before a script's next call.
        if (isTerminating(kustomization)) return finalize(context, { ...kustomization, spec: seen.spec }, manifests);
        new Writer(context).addFinalizer(kustomization, FLUX_FINALIZER);
        manifests?.ended(kustomization, await reconcile(context, kustomization, manifests));
      });
    }

    return ({ before, after }, origin) => {
      if (!after || !isKustomization(after)) return;
      const triggers = (object?: KubeObject) => [
        object?.metadata.generation ?? null,
        isTerminating(object),
        at(object?.metadata, 'annotations', REQUESTED_AT) ?? null,
      ];
      const asked = (object: KubeObject) => BUILT_FROM.map((key) => at(object, 'spec', key) ?? null);
      const isUnseen = !controller.manifests && before && !equal(asked(before), asked(after));
      if (isUnseen && valueAt(after, 'spec.prune') === true && inventoryOf(after).length > 0)
        context.remark({ kind: 'unseen-manifests', release: after });
      if (origin === 'seed' ? isTerminating(after) : !equal(triggers(before), triggers(after))) wake(after);
    };
  };
}

async function reconcile(
  context: ControllerContext,
  kustomization: KubeObject,
  manifests: Manifests,
): Promise<SyncResult> {
  const { revision } = manifests;
  const end = (ready: Readiness, more: SyncResult = {}): SyncResult => {
    const status = statusAfter(kustomization, ready, context.now());
    writeStatus(context, kustomization, {
      ...status,
      ...(ready.status === 'True' && { lastAppliedRevision: revision }),
    });
    return { ready, ...more };
  };
  const failed = (reason: string, message: string) => ({ status: 'False', reason, message }) as const;
  const succeeded = {
    status: 'True',
    reason: 'ReconciliationSucceeded',
    message: `Applied revision: ${revision}`,
  } as const;
  if (isSuspended(kustomization) && !manifests.resumes(kustomization)) return {};
  try {
    const dependency = dependenciesOf(kustomization).find((place) => {
      if (manifests.overlooks(kustomization, place)) return false;
      const found = findKustomization(context.api, place);
      return textAt(found, 'status.lastAppliedRevision') !== revision || !isSatisfied(kustomization, place, found);
    });
    if (dependency) return end(failed('DependencyNotReady', `dependency '${dependency}' is not ready`), { dependency });
    const offer = await manifests.offerFor(kustomization);
    if (offer === undefined || 'reason' in offer) return end(offer ?? succeeded);
    const held = applyManifests(context, kustomization, offer);
    const entries = held.map(inventoryEntry);
    const ids = new Set(entries.map(({ id }) => id));
    const stale = inventoryOf(kustomization).filter((object) => !ids.has(inventoryEntry(object).id));
    writeStatus(context, kustomization, { inventory: { entries } });
    if (valueAt(kustomization, 'spec.prune') === true && !offer.isPartial)
      prune(context, stale, { kind: 'sync', action: 'prune', object: kustomization }, manifests);
    const late = awaitedBy(kustomization, held).find((object) => isUnhealthy(context, object));
    return end(late ? failed('HealthCheckFailed', `timeout waiting for ${nameOf(late)}`) : succeeded);
  } catch (error) {
    // What cannot be tried must not hold up those that depend on it.
    if (error instanceof NotModelled) return end(succeeded, { unmodelled: error });
    if (!(error instanceof Refused)) throw error;
    return end(failed('ReconciliationFailed', error.message), { refusals: error.refusals });
  }
}

/** Only Flux's own kinds can be known not to become ready. */
function isUnhealthy(context: ControllerContext, object: KubeObject): boolean {
  const address = isReconciledByFlux(object) && context.addressOf(object);
  const live = address && find(context.api, address);
  return Boolean(live && !isSuspended(live) && !isReadyRelease(live));
}

function finalize(context: ControllerContext, kustomization: KubeObject, manifests: Manifests | undefined): void {
  const current = reread(context, kustomization)!;
  if (!hasFinalizer(current, FLUX_FINALIZER)) return;
  if (prunesWhenDeleted(kustomization)) {
    const because = whyDeleted(context, kustomization);
    prune(
      context,
      inventoryOf(kustomization),
      { kind: 'sync', action: 'finalize', object: kustomization, because },
      manifests,
    );
  }
  new Writer(context).removeFinalizer(current, FLUX_FINALIZER);
}

/** It spares an object that another Kustomization has applied since. */
function prune(
  context: ControllerContext,
  stale: KubeObject[],
  cause: SyncCause,
  manifests: Manifests | undefined,
): void {
  const { object: kustomization } = cause;
  const unseen = new Set<string>();
  // Namespaces and CRDs come first in an inventory, and go last.
  for (const object of stale.toReversed()) {
    const address = context.addressOf(object);
    const live = address && !isRemote(kustomization) ? find(context.api, address) : undefined;
    const type = address ? typeName(address.type) : typeNameOf(context.api.types, object);
    if (!live && !context.isKnown(type)) unseen.add(type);
    if (!live || !isPrunable(live)) continue;
    const rival = rivalFor(context, live);
    if (rival && placeOf(rival) !== placeOf(kustomization)) manifests?.touched(rival, live, true);
    const isOwn =
      applierOf(live) === placeOf(kustomization) ||
      (rival !== undefined &&
        manifests !== undefined &&
        textAt(rival, 'status.lastAppliedRevision') !== manifests.revision);
    manifests?.touched(kustomization, live, isOwn);
    if (isOwn) new Writer(context).delete(live, cause);
  }
  for (const type of unseen) context.remark({ kind: 'unseen-type', release: kustomization, type });
}

/** Two Kustomizations that both hold an object take it from each other at each interval, so either may have been the last. */
function rivalFor(context: ControllerContext, live: KubeObject): KubeObject | undefined {
  const takesTurns = context.causeOf(live) === undefined && !hasSetting(live, 'ssa', 'IfNotPresent');
  return takesTurns ? findKustomization(context.api, applierOf(live) ?? '/') : undefined;
}
