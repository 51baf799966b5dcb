import { HelmError, isFailure } from '../../helm/engine/errors.ts';
import { NotModelled } from '../../values/errors.ts';
import type { KubeObject } from '../../values/json.ts';
import { hasFinalizer } from '../../values/object-metadata.ts';
import { textAt } from '../../values/paths.ts';
import { type ControllerContext, type Origin, reread } from '../controller.ts';
import type { Until } from '../waits.ts';
import { Writer } from '../writer.ts';
import { Deployment } from './deploy.ts';
import { storedRevisions } from './helm-context.ts';
import {
  dependenciesOf,
  findRelease,
  FLUX_FINALIZER,
  isSuspended,
  recordedTarget,
  type ReleaseTarget,
  wantedTarget,
} from './helm-release.ts';
import { isSatisfied } from './ready-expression.ts';
import { releaseSecrets, restoreSecrets } from './release-secrets.ts';
import type { HelmController, Offer, Result } from './sources.ts';
import { ASSUMED_READY, type Readiness, releasedOrAssumed, statusAfter, wasNeverTried, writeStatus } from './status.ts';
import { uninstall, whyMoved, whyRenamed } from './uninstall.ts';

/**
 * helm-controller's Reconcile. It goes by a HelmRelease, its status and the chart that is on offer now. Without a chart,
 * an install or an upgrade is taken to succeed, and changes no object.
 */
export class Reconciler {
  readonly #controller: HelmController;
  readonly #context: ControllerContext;
  /** By uid, each HelmRelease as it was last deployed. That stands in for what its status does not record. */
  readonly #deployed = new Map<string | undefined, KubeObject>();
  /** By uid, what Flux found when a call deleted a HelmRelease. A real one starts to uninstall before the next call. */
  readonly #atDeletion = new Map<string | undefined, { release: KubeObject; secrets: KubeObject[] }>();
  /** By uid, how each HelmRelease's last deployment failed. */
  readonly #errors = new Map<string | undefined, Error | undefined>();

  constructor(controller: HelmController) {
    this.#controller = controller;
    this.#context = controller.context;
  }

  /** Takes notes on a HelmRelease that is seeded or has changed. */
  notice(before: KubeObject | undefined, release: KubeObject, origin: Origin): void {
    const { uid, deletionTimestamp } = release.metadata;
    if (origin === 'seed' && !wasNeverTried(release)) this.#deployed.set(uid, release);
    const isDeleted = deletionTimestamp && origin === 'call' && !before?.metadata.deletionTimestamp;
    const installed = isDeleted && this.#installed(release);
    if (installed && !isSuspended(release) && hasFinalizer(release, FLUX_FINALIZER))
      this.#atDeletion.set(uid, { release, secrets: releaseSecrets(this.#context.api, installed) });
  }

  async reconcile(seen: KubeObject, until: Until): Promise<Result> {
    const { uid } = seen.metadata;
    const { release = reread(this.#context, seen), secrets = [] } = this.#atDeletion.get(uid) ?? {};
    this.#atDeletion.delete(uid);
    if (release === undefined) return {};
    const { source } = this.#controller;
    const isDeleted = release.metadata.deletionTimestamp !== undefined;
    const work = isDeleted ? this.#finalize(release, secrets, until) : this.#bringUp(release, until);
    const result = await work.catch((error: unknown) => {
      // What cannot be tried must not hold up the releases that depend on it.
      if (error instanceof NotModelled && source && !isDeleted) return this.#report(release, ASSUMED_READY, { error });
      if (!isFailure(error)) throw error;
      if (isDeleted || !source) this.#context.remark({ kind: 'uninstall-fails', release, error: error.message });
      const failed = { status: 'False', reason: 'UninstallFailed', message: error.message } as const;
      return this.#report(release, failed, { error: new HelmError(`Flux cannot uninstall it: ${error.message}`) });
    });
    if (!isDeleted) source?.ended(release, result);
    return result;
  }

  async #bringUp(release: KubeObject, until: Until): Promise<Result> {
    const [context, { source }] = [this.#context, this.#controller];
    new Writer(context).addFinalizer(release, FLUX_FINALIZER);
    if (isSuspended(release) && !source?.resumes(release)) {
      writeStatus(context, release, { observedGeneration: release.metadata.generation });
      return {};
    }
    const dependency = dependenciesOf(release).find(
      (place) => !source?.overlooks(release, place) && !isSatisfied(release, place, findRelease(context.api, place)),
    );
    if (dependency) {
      const message = `dependency '${dependency}' is not ready`;
      return this.#report(release, { status: 'False', reason: 'DependencyNotReady', message }, { dependency });
    }

    const answer = await source?.offerFor(release);
    if (typeof answer === 'object' && 'reason' in answer) return this.#report(release, answer, {});
    const offer = answer === 'later' ? undefined : answer;
    const current = offer?.isOldInstall ? release : await this.#withoutFormerRelease(release, offer, until);
    if (answer === 'later') return {};
    this.#deployed.set(release.metadata.uid, release);
    if (offer) {
      const result = await new Deployment(context, current, offer, until).run(this.#errors.get(release.metadata.uid));
      this.#errors.set(release.metadata.uid, result.error);
      return result;
    }
    const failed = { status: 'False', reason: 'UpgradeFailed', message: 'Helm upgrade failed' } as const;
    return this.#report(current, context.isFailing(release) ? failed : releasedOrAssumed(current), {});
  }

  /** Uninstalls a release that is to move or to get another chart. Gives the HelmRelease with its status after that. */
  async #withoutFormerRelease(release: KubeObject, offer: Offer | undefined, until: Until): Promise<KubeObject> {
    const installed = this.#installed(release);
    if (installed === undefined) return release;
    // Flux knows the chart's name from its own history, which a HelmRelease that is made anew lacks.
    const last = offer && recordedTarget(release) && storedRevisions(this.#context, release, installed).at(-1);
    const names = offer
      ? [last?.chart?.metadata?.name, offer.chart.name]
      : [chartNameOf(this.#deployed.get(release.metadata.uid)), chartNameOf(release)];
    const reason = whyMoved(release, installed) ?? whyRenamed(release, this.#controller.major, ...names);
    if (reason === undefined) return release;
    await uninstall(this.#context, release, installed, reason, { ...offer, until });
    this.#deployed.delete(release.metadata.uid);
    const cleared = { history: null, storageNamespace: null, installFailures: null, upgradeFailures: null };
    return writeStatus(this.#context, release, cleared);
  }

  async #finalize(release: KubeObject, secrets: KubeObject[], until: Until): Promise<Result> {
    if (!hasFinalizer(release, FLUX_FINALIZER)) return {};
    const installed = this.#installed(release);
    if (installed && !isSuspended(release)) {
      restoreSecrets(this.#context.api, installed, secrets);
      await uninstall(this.#context, release, installed, { kind: 'deleted' }, { until });
    }
    const current = reread(this.#context, release);
    if (current) new Writer(this.#context).removeFinalizer(current, FLUX_FINALIZER);
    return {};
  }

  /** The helm release that Flux has made for a HelmRelease. */
  #installed(release: KubeObject): ReleaseTarget | undefined {
    const deployed = this.#deployed.get(release.metadata.uid);
    return recordedTarget(release) ?? (deployed && wantedTarget(deployed));
  }

  #report(release: KubeObject, readiness: Readiness, result: Result): Result {
    writeStatus(this.#context, release, statusAfter(release, readiness, this.#context.now()));
    return result;
  }
}

/** Only a Helm repository is sure to call a chart by the name in its Chart.yaml. */
function chartNameOf(release: KubeObject | undefined): string | undefined {
  const isFromRepository = textAt(release, 'spec.chart.spec.sourceRef.kind') === 'HelmRepository';
  return isFromRepository ? textAt(release, 'spec.chart.spec.chart').split('/').at(-1) : undefined;
}
