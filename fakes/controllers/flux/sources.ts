import type { LoadedChart } from '../../helm/engine/loaded-chart.ts';
import type { Release } from '../../helm/engine/release.ts';
import type { DeployOptions } from '../../helm/engine/revision.ts';
import type { NotModelled } from '../../values/errors.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import type { ClusterView } from '../cluster-view.ts';
import type { ControllerContext } from '../controller.ts';
import type { HelmSetup } from './helm-context.ts';
import type { Kustomize } from './post-render.ts';
import type { Readiness } from './status.ts';

/** What stands in for Flux's sources. Installing old charts, migrating and upgrading differ only in what it offers. */
export interface Sources {
  /**
   * The chart that a release can have now, or why Flux can do nothing with it. With `later` Flux does not get to it yet.
   * With no answer the release is taken to become ready, and no object changes.
   */
  offerFor(release: KubeObject): Promise<Offer | Readiness | 'later' | undefined>;
  /** Whether a suspended release is reconciled all the same. */
  resumes(release: KubeObject): boolean;
  /** Whether a release goes on although its dependency, given as `NAMESPACE/NAME`, is missing or not ready. */
  overlooks(release: KubeObject, dependency: string): boolean;
  /** Is told how each reconciliation of a release ends, unless that is being deleted. */
  ended(release: KubeObject, result: Result): void;
}

/** A chart and the values for it. */
export interface Offer extends HelmSetup, Required<Pick<DeployOptions, 'render'>> {
  chart: { name: string; version: string; digest: string; loaded: LoadedChart };
  values: JsonObject;
  renderCrds?: DeployOptions['renderCrds'];
  kustomize: Kustomize;
  /** Flux applies as it did with helm 3. */
  isClientSide?: boolean;
  /** The cluster before the migrations, in which the old pods ran. */
  start: ClusterView;
  /** Whether a revision was made from this chart. */
  isChartOf(revision: Release): boolean;
  /** Why the real cluster may not have this failure. Flux then neither reports nor remedies it. */
  doubtAbout(error: Error): NotModelled | undefined;
}

export interface Result {
  /** What helm said, or NotModelled. A RenderError has changed nothing. */
  error?: Error;
  /** The release failed only because one that its chart holds did. */
  isKnockOn?: boolean;
  /** The error is that of an earlier try, and nothing has been tried since. */
  isRepeated?: boolean;
  /** The dependency that it waits for. */
  dependency?: string;
  /** Flux tries again, a few times or without end. Only `counted` tries can end otherwise on the same cluster. */
  retry?: 'counted' | 'endless';
  /** helm has stored a new revision as deployed. */
  isDeployed?: boolean;
}

/** The running helm-controller, as those see it who give it charts. */
export interface HelmController {
  context: ControllerContext;
  /** The version of the helm in it. */
  major: 3 | 4;
  source?: Sources;
  wake(release: KubeObject): void;
}
