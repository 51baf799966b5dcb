import type { Resource } from '../../helm/engine/action.ts';
import { HelmError, isFailure } from '../../helm/engine/errors.ts';
import { installRelease } from '../../helm/engine/install.ts';
import { lastDeployed, type Release, withStatus } from '../../helm/engine/release.ts';
import { rollBackRelease } from '../../helm/engine/rollback.ts';
import { saveRevision } from '../../helm/engine/storage.ts';
import { upgradeRelease } from '../../helm/engine/upgrade.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { numberAt, objectsAt, textAt } from '../../values/paths.ts';
import type { Reason } from '../cause.ts';
import type { ControllerContext } from '../controller.ts';
import type { Until } from '../waits.ts';
import { applyOptions, deployOptions, type Operation, remediationOf } from './deploy-options.ts';
import { helmContext, type Reasons, storedRevisions } from './helm-context.ts';
import { type ReleaseTarget, wantedTarget } from './helm-release.ts';
import { postRender } from './post-render.ts';
import { awaitReadiness, ChildFailed } from './readiness.ts';
import { attemptStatus, type ReleaseState, releaseStateOf } from './release-state.ts';
import type { Offer, Result } from './sources.ts';
import {
  ASSUMED_READY,
  historyStatus,
  observedSettings,
  type Readiness,
  readinessIn,
  releasedOrAssumed,
  statusAfter,
  writeStatus,
} from './status.ts';
import { uninstall } from './uninstall.ts';
import { remarkOnUnseenObjects } from './unseen.ts';

/** Brings one helm release to the chart and the values that are on offer, as one Reconcile of helm-controller does. */
export class Deployment {
  readonly #context: ControllerContext;
  readonly #offer: Offer & { until: Until };
  readonly #target: ReleaseTarget;
  readonly #major: 3 | 4;
  /** With the spec that the reconciliation began with, and the status as it is now. */
  #release: KubeObject;

  constructor(context: ControllerContext, release: KubeObject, offer: Offer, until: Until) {
    this.#context = context;
    this.#release = release;
    this.#offer = { ...offer, until };
    this.#target = wantedTarget(release);
    this.#major = offer.isClientSide ? 3 : (offer.major ?? 4);
  }

  /** `lastError` is that of its last try, if that was on this cluster. */
  async run(lastError?: Error): Promise<Result> {
    this.#write({ ...attemptStatus(this.#release, this.#offer), storageNamespace: this.#target.storageNamespace });
    const revisions = this.#revisions();
    const state = releaseStateOf(this.#release, revisions.at(-1), this.#offer);
    if (state === 'in-sync') return this.#end(releasedOrAssumed(this.#release), {});

    const operation = state === 'absent' ? 'install' : 'upgrade';
    const tried = textAt(this.#release, 'status.lastAttemptedReleaseAction') === 'install' ? 'install' : 'upgrade';
    const { failures, retry } = remediationOf(this.#release, state === 'failed' ? tried : operation);
    const isAskedFor = state === 'unmanaged' || state === 'forced';
    if (isAskedFor || failures === 0 || (retry && state !== 'failed')) return this.#deploy(operation, state, revisions);

    // The last try has failed, and nothing has changed since.
    const released = readinessIn(this.#release, 'Released') ?? ASSUMED_READY;
    const error = lastError ?? new HelmError(released.message);
    if (state === 'failed') return this.#remediate(tried, released, { error, isRepeated: true });
    return this.#end(readinessIn(this.#release, 'Ready') ?? released, { error, isRepeated: true });
  }

  async #deploy(operation: Operation, state: ReleaseState, before: Release[]): Promise<Result> {
    const { chart } = this.#offer;
    const progress = { status: 'Unknown', reason: 'Progressing', message: `Running '${operation}' action` } as const;
    this.#write({
      ...statusAfter(this.#release, progress, this.#context.now()),
      ...observedSettings(this.#release),
      lastAttemptedReleaseAction: operation,
    });
    const error = await failureIn(this.#apply(operation, before));

    const after = this.#revisions();
    const isStored = after.at(-1)?.version !== before.at(-1)?.version;
    // Flux rolls back only to a revision that it knows.
    if (isStored) this.#writeHistory(state === 'unmanaged' ? after.slice(-1) : after);
    const title = operation === 'install' ? 'Install' : 'Upgrade';
    const subject = `release ${this.#target.namespace}/${this.#target.name} with chart ${chart.name}@${chart.version}`;
    if (error === undefined) {
      const message = `Helm ${operation} succeeded for ${subject}`;
      return this.#end({ status: 'True', reason: `${title}Succeeded`, message }, { isDeployed: true });
    }
    const doubt = this.#offer.doubtAbout(error);
    if (doubt) throw doubt;
    const message = `Helm ${operation} failed for ${subject}: ${error.message.slice(0, 2000)}`;
    const failed = { status: 'False', reason: `${title}Failed`, message } as const;
    const result = { error, isKnockOn: error instanceof ChildFailed };
    if (!isStored || this.#offer.isOldInstall) return this.#end(failed, { ...result, retry: 'endless' });
    const count = `${operation}Failures`;
    this.#write({
      ...statusAfter(this.#release, failed, this.#context.now()),
      [count]: (numberAt(this.#release.status, count) ?? 0) + 1,
    });
    return this.#remediate(operation, failed, result);
  }

  async #apply(operation: Operation, revisions: Release[]): Promise<void> {
    const [context, release, offer] = [this.#context, this.#release, this.#offer];
    const [last, deployed] = [revisions.at(-1), lastDeployed(revisions)];
    remarkOnUnseenObjects(context, release, deployed);
    const isNewChart = !deployed || !offer.isChartOf(deployed);
    // A new version of the chart causes an upgrade by itself, whatever has changed the HelmRelease.
    const isBump = isNewChart && deployed?.chart?.metadata?.name === offer.chart.name;
    const because = isBump ? undefined : context.causeOf(release);
    const reasons: Reasons = {
      written: { kind: 'apply', release, operation, because },
      deleted: { kind: 'prune', release, chartVersion: isNewChart ? offer.chart.version : undefined, because },
    };
    const helm = helmContext(context, release, this.#target, reasons, offer);
    if (last?.info.status.startsWith('pending-')) saveRevision(helm, withStatus(last, 'failed', 'Release unlocked'));
    const ownWait = (resources: Resource[]) =>
      awaitReadiness(context, release, operation, helm, resources, offer.start);
    await (operation === 'upgrade' ? upgradeRelease : installRelease)(
      offer.isOldInstall ? helm : { ...helm, ownWait },
      {
        ...deployOptions(release, operation, this.#major, last?.apply_method === 'ssa'),
        ...{ name: this.#target.name, chart: offer.chart.loaded, values: offer.values, renderCrds: offer.renderCrds },
        render: async (...args) => postRender(release, await offer.render(...args), args[0], offer.kustomize),
      },
    );
  }

  async #remediate(operation: Operation, failed: Readiness, result: Result): Promise<Result> {
    const [context, release] = [this.#context, this.#release];
    const { strategy, retry } = remediationOf(release, operation);
    if (strategy === undefined) return this.#end(failed, { ...result, retry });

    const reason: Reason = { kind: 'failed', operation, error: result.error!.message };
    if (strategy === 'rollback') return this.#rollBack(reason, failed, { ...result, retry });
    const error = await failureIn(uninstall(context, release, this.#target, reason, this.#offer));
    if (error) return this.#end(failed, { ...result, retry: retry && 'endless' });
    this.#write({ history: null });
    if (operation === 'install') return this.#end(failed, { ...result, retry });
    context.remark({ kind: 'uninstalled-to-remedy', release, reason });
    // An install always follows, and that has retries of its own.
    return this.#end(failed, { ...result, retry: 'counted' });
  }

  async #rollBack(reason: Reason, failed: Readiness, result: Result): Promise<Result> {
    const [context, release] = [this.#context, this.#release];
    const [, known] = objectsAt(release, 'status.history');
    const earlier = this.#revisions().find(({ version }) => version === known?.version);
    if (earlier === undefined) return this.#end(failed, { ...result, retry: undefined });

    const cause = { kind: 'rollback', release, reason, because: context.causeOf(release) } as const;
    const helm = helmContext(context, release, this.#target, { written: cause, deleted: cause }, this.#offer);
    const options = applyOptions(release, 'rollback', this.#major, earlier.apply_method === 'ssa');
    const error = await failureIn(rollBackRelease(helm, { ...options, name: earlier.name, revision: earlier.version }));
    this.#writeHistory(this.#revisions());
    const message = `Helm rollback ${error ? `failed: ${error.message.slice(0, 2000)}` : 'succeeded'}`;
    const remediated = { status: 'False', reason: error ? 'RollbackFailed' : 'RollbackSucceeded', message } as const;
    // A rollback that fails is tried again, and is not counted.
    return this.#end(remediated, error ? { ...result, retry: result.retry && 'endless' } : result);
  }

  #end(ready: Readiness, result: Result): Result {
    this.#write(statusAfter(this.#release, ready, this.#context.now(), result.error && !result.retry));
    return result;
  }

  #writeHistory(revisions: Release[]): void {
    this.#write(historyStatus(this.#release, revisions, this.#context.now()));
  }

  #write(status: JsonObject): void {
    this.#release = writeStatus(this.#context, this.#release, status);
  }

  #revisions(): Release[] {
    return storedRevisions(this.#context, this.#release, this.#target);
  }
}

/** What helm says if an action fails. */
function failureIn(action: Promise<unknown>): Promise<Error | undefined> {
  return action.then(
    () => undefined,
    (error: unknown) => {
      if (!isFailure(error)) throw error;
      return error;
    },
  );
}
