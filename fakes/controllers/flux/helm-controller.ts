import { innerMap } from '../../values/groups.ts';
import { at, equal, type Json, type KubeObject } from '../../values/json.ts';
import { valueAt } from '../../values/paths.ts';
import { type Controller, nameOf } from '../controller.ts';
import type { Until } from '../waits.ts';
import { isHelmRelease, isReadyRelease, sourceRefAt } from './helm-release.ts';
import { Reconciler } from './reconciler.ts';
import type { HelmController } from './sources.ts';
import { REQUESTED_AT } from './status.ts';
import { valuesSourcesOf } from './values.ts';

const RECONCILE_MS = 1000;

/** Wakes the reconciler when helm-controller's own watches would. `onStart` gets the means to give it charts. */
export function helmController(major: 3 | 4, onStart: (controller: HelmController) => void): Controller {
  return (context) => {
    /** By uid, the releases that are being reconciled, and whether each has been woken again since. */
    const busy = new Map<string, boolean>();
    /** The releases that wait for a dependency, or read values or a chart from an object, by the `nameOf` that. */
    const readers = new Map<string, Map<string, KubeObject>>();
    const controller: HelmController = { context, major, wake };
    const reconciler = new Reconciler(controller);
    onStart(controller);

    function wake(release: KubeObject): void {
      context.schedule(release, RECONCILE_MS, () => context.suspendable((until) => work(release, until)));
    }

    /** Nothing interrupts a reconciliation, not even the deletion of its HelmRelease. */
    async function work(release: KubeObject, until: Until): Promise<void> {
      const { uid = '' } = release.metadata;
      if (busy.has(uid)) return void busy.set(uid, true);
      busy.set(uid, false);
      try {
        const { dependency } = await reconciler.reconcile(release, until);
        if (dependency) innerMap(readers, `HelmRelease/${dependency}`).set(uid, release);
      } finally {
        if (busy.get(uid)) wake(release);
        busy.delete(uid);
      }
    }

    function wakeReaders(object: KubeObject): void {
      for (const reader of readers.get(nameOf(object))?.values() ?? []) wake(reader);
    }

    return ({ before, after }, origin) => {
      const object = after ?? before;
      // Flux sees new values at its next interval, which may be at once. Without a chart they change nothing.
      if (!isHelmRelease(object))
        return controller.source && !equal(contentOf(before), contentOf(after)) && wakeReaders(object);
      if (after === undefined) return;
      const { uid = '', generation, deletionTimestamp } = after.metadata;
      reconciler.notice(before, after, origin);
      for (const source of [...valuesSourcesOf(after), chartSourceName(after)])
        innerMap(readers, source).set(uid, after);

      const triggers = (release?: KubeObject) => [
        release?.metadata.deletionTimestamp ?? '',
        at(release?.metadata, 'annotations', REQUESTED_AT) ?? '',
      ];
      const needsReconcile = before?.metadata.generation !== generation || !equal(triggers(before), triggers(after));
      if (origin === 'seed' ? deletionTimestamp : needsReconcile) wake(after);
      if (!readers.has(nameOf(after)) || !isReadyRelease(after)) return;
      wakeReaders(after);
      readers.delete(nameOf(after));
    };
  };
}

function contentOf(object: KubeObject | undefined): Json | undefined {
  return object?.apiVersion.startsWith('source.toolkit.fluxcd.io/') ? object.spec : object?.data;
}

function chartSourceName(release: KubeObject): string {
  const field = valueAt(release, 'spec.chartRef') ? 'spec.chartRef' : 'spec.chart.spec.sourceRef';
  const { kind, ...metadata } = sourceRefAt(release, field);
  return nameOf({ apiVersion: '', kind, metadata });
}
