import { HelmError, isFailure, RenderError } from '../../helm/engine/errors.ts';
import { installRelease } from '../../helm/engine/install.ts';
import type { LoadedChart } from '../../helm/engine/loaded-chart.ts';
import { type Release, withStatus } from '../../helm/engine/release.ts';
import type { DeployOptions } from '../../helm/engine/revision.ts';
import { rollBackRelease } from '../../helm/engine/rollback.ts';
import { revisionsOf, saveRevision } from '../../helm/engine/storage.ts';
import { upgradeRelease } from '../../helm/engine/upgrade.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import type { Cause, ControllerContext } from '../controller.ts';
import { deployOptions, type Operation, remediationOf } from './deploy-options.ts';
import { helmContext, type HelmSetup, type Reasons } from './helm-context.ts';
import { placeOf, wantedTarget } from './helm-release.ts';
import { historyOf, statusAfter, writeStatus } from './status.ts';
import { KEEP_IN_CHART, uninstall, whyRenamed } from './uninstall.ts';

const KEEP_LIVE = 'annotate the live object with helm.sh/resource-policy=keep before the upgrade';

/** What a HelmRelease is to be brought to. */
export interface Deployment extends HelmSetup, Pick<DeployOptions, 'render'> {
  chart: { name: string; version: string; loaded: LoadedChart };
  values: JsonObject;
  /** False if only the values differ from the last revision's. */
  isNewChart: boolean;
  /** Why the HelmRelease changed, if it did. */
  because?: Cause;
  /** Lets the other controllers finish, as Flux waits for them after an uninstall. */
  settle: () => Promise<void>;
}

export interface Deployed {
  operation: Operation;
  /** The last revision that had been deployed, and the one that is now. */
  previous?: Release;
  current?: Release;
  /** What helm said. A RenderError changed nothing. */
  error?: Error;
  /** It failed before helm stored a revision, or its remediation allows another try. */
  isRetried?: boolean;
}

/** Installs or upgrades one release as helm-controller does, and writes the result to its status. */
export async function deploy(context: ControllerContext, release: KubeObject, wanted: Deployment): Promise<Deployed> {
  const { chart, because, settle } = wanted;
  const target = wantedTarget(release);
  const history = () =>
    revisionsOf(helmContext(context, release, target, reasonsFor(release, wanted, 'upgrade')), target.name);
  const previous = history().findLast(({ info }) => info.status === 'deployed');
  const renamed = whyRenamed(release, previous?.chart?.metadata?.name, chart.name);
  if (renamed) {
    await uninstall(context, release, target, { ...renamed, because }, wanted);
    await settle();
  }
  let result = await attempt(context, release, wanted);
  // A release that its remediation has uninstalled is installed anew, which often mends the failure.
  if (result.operation === 'upgrade' && result.isRetried && history().length === 0)
    result = await attempt(context, release, wanted);

  const { operation, current, error } = result;
  const reason = `${operation === 'install' ? 'Install' : 'Upgrade'}${error ? 'Failed' : 'Succeeded'}`;
  const subject = `release ${target.namespace}/${target.name} with chart ${chart.name}@${chart.version}`;
  const message = `Helm ${operation} ${error ? `failed for ${subject}: ${error.message.slice(0, 2000)}` : `succeeded for ${subject}`}`;
  if (context.byUid(release.metadata.uid)) {
    writeStatus(context, release, {
      ...statusAfter(release, { isReady: !error, reason, message }, context.now()),
      ...(current && { history: historyOf(current, context.now()), storageNamespace: target.storageNamespace }),
    });
  }
  return { ...result, previous };
}

async function attempt(context: ControllerContext, release: KubeObject, wanted: Deployment): Promise<Deployed> {
  const { chart, values, render, because } = wanted;
  const target = wantedTarget(release);
  const helmFor = (reasons: Reasons) => helmContext(context, release, target, reasons, wanted);
  const reader = helmFor(reasonsFor(release, wanted, 'upgrade'));
  const revisions = revisionsOf(reader, target.name);
  const last = revisions.at(-1);
  const operation = last && last.info.status !== 'uninstalled' ? 'upgrade' : 'install';
  const own = deployOptions(release, operation, reader.major, last?.apply_method === 'ssa');
  const options = { ...own, name: target.name, chart: chart.loaded, values, render };
  try {
    if (last?.info.status.startsWith('pending-')) saveRevision(reader, withStatus(last, 'failed', 'Release unlocked'));
    const helm = operation === 'upgrade' ? reader : helmFor(reasonsFor(release, wanted, operation));
    const current = await (operation === 'upgrade' ? upgradeRelease : installRelease)(helm, options);
    if (!context.isFailing(release)) return { operation, current };
    saveRevision(helm, withStatus(current, 'failed'));
    throw new HelmError('`failing` names it');
  } catch (error) {
    if (!isFailure(error)) throw error;
    const isStored =
      !(error instanceof RenderError) && revisionsOf(reader, target.name).at(-1)?.version !== last?.version;
    const { retries, strategy } = remediationOf(release, operation);
    const step = `its ${operation} fails (${error.message}), and its remediation is to ${strategy}`;
    const deployed = revisions.findLast(({ info }) => info.status === 'deployed');
    if (isStored && strategy === 'uninstall') {
      const mend = `set spec.${operation}.strategy.name: RetryOnFailure, or ${KEEP_IN_CHART}`;
      await uninstall(context, release, target, { step, because, mend }, wanted);
      await wanted.settle();
    } else if (isStored && strategy && deployed) {
      const cause = { step: `rolled back with the release ${placeOf(release)}: ${step}`, because, mend: KEEP_LIVE };
      const rollback = { ...own, name: target.name, revision: deployed.version };
      await rollBackRelease(helmFor({ written: cause, deleted: cause }), rollback).catch((again: unknown) => {
        if (!isFailure(again)) throw again;
      });
    }
    return { operation, error, isRetried: !isStored || retries };
  }
}

function reasonsFor(release: KubeObject, { chart, isNewChart, because }: Deployment, operation: Operation): Reasons {
  const why = isNewChart ? `chart ${chart.version} no longer has it` : 'the new values no longer render it';
  return {
    written: { step: `applied by the ${operation} of ${placeOf(release)}`, because },
    deleted: {
      step: `pruned by the upgrade of ${placeOf(release)}: ${why}, and it lacks keep`,
      because,
      mend: KEEP_LIVE,
    },
  };
}
