import type { Refusal } from '../../fakes/controllers/flux/helm-context.ts';
import type { Obstacle } from '../../fakes/controllers/flux/new-pods/obstacle.ts';
import type { Release } from '../../fakes/helm/engine/release.ts';
import { NotModelled } from '../../fakes/values/errors.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import type { Attempt } from '../attempt/attempt.ts';
import type { Race } from './flux/release-order.ts';
import type { Rendering } from './rendering.ts';

/** What became of one HelmRelease or Kustomization. Every release that a timeline has held gets exactly one. */
export type Outcome = {
  release: KubeObject;
  /** Of one that was deployed, or that rendered and then failed. */
  rendering?: Rendering;
} & (Deployed | Settled | Chartless | Failed | Untried);

interface Deployed {
  status: 'installed' | 'upgraded';
  /** The deployed revision before and after. */
  previous?: Pick<Release, 'manifest' | 'hooks'>;
  current: Pick<Release, 'manifest' | 'hooks'>;
  /** It was rendered from the stand-ins of a snapshot's Secrets, which do not decide what it holds. */
  hasStandIns?: boolean;
}

interface Settled {
  status:
    | 'uninstalled'
    /** A Kustomization has applied other manifests than before. */
    | 'applied'
    /** Flux has nothing to do, since its chart, values and settings are as they were. */
    | 'unchanged'
    /** `--selector` or `--chart-name` leaves it out. */
    | 'unselected';
}

/** Its chart is not among those given, and nothing touches it. */
interface Chartless {
  status: 'chartless';
  chart: string;
  /** Why the chart that it pins cannot be had. */
  why?: string;
}

interface Failed {
  status:
    /** Its chart does not render, or its values cannot be read. */
    | 'unrendered'
    /** The server refuses it, or it waits for something that never comes. */
    | 'failed'
    /** It renders with neither chart, and the snapshot shows that it was never installed. */
    | 'still-broken';
  message: string;
  /** It only waits for another release. */
  isKnockOn?: boolean;
  obstacle?: Obstacle;
  refusals?: Refusal[];
  /** The commands after which the server accepts those writes. */
  cures?: string[];
  /** Its chart tells an upgrade from an install. */
  mayInstall?: boolean;
}

/** What users do about a failure. An object that cannot be changed is deleted, and helm makes it anew. */
export interface Cure {
  release: KubeObject;
  /**
   * Absent for a chart that refuses only to be upgraded, as one does that asks for its old passwords. It is rendered as for
   * an install, which stands in for the values that it wants.
   */
  object?: KubeObject;
  /** Its pods go on running, and the new one takes them over. */
  isOrphaning?: boolean;
}

/** The upgrade touches it, and it could not be tried to its end. */
interface Untried {
  status: 'untried';
  message: string;
  mend: string;
}

/** An attempt in which Flux upgrades the releases, on one schedule. It runs no script. */
export interface UpgradeAttempt extends Attempt {
  outcomes: Outcome[];
  /** Those of a fleet's Kustomizations that change, fail or are in doubt. */
  syncs?: Outcome[];
  /**
   * Only for a Flux that reacts to each call at once. Its cluster differs from then on, so the migrations ran again: here
   * they are, up to the first that failed only so. The upgrade does not follow that one.
   */
  prompt?: {
    migrations: Attempt[];
    failed?: Attempt;
    isOnNewCharts: boolean;
    /** In place of that, the Kustomizations applied the old manifests again once the migrations were done. */
    isResynced?: boolean;
  };
  /** Only for the upgrade as it would go once its failures are mended. */
  cures?: Cure[];
  /** The new charts that pins keep every release off, each with its version. */
  untriedCharts?: string[];
  /** The pairs of releases that could have gone in the other order. */
  races: Race[];
  /** The other schedules that the real Flux may follow, each from the same start. */
  alternatives: UpgradeAttempt[];
}

export function isUpgrade(attempt: Attempt): attempt is UpgradeAttempt {
  return 'outcomes' in attempt;
}

export function allOutcomes({ outcomes, syncs = [] }: UpgradeAttempt): Outcome[] {
  return [...syncs, ...outcomes];
}

export function hasFailed(outcome: Outcome): outcome is Outcome & Failed {
  return outcome.status === 'unrendered' || outcome.status === 'failed';
}

/** Says why a release cannot be tried, and what the user can do about that. */
export class CannotTry extends NotModelled {
  readonly mend: string;

  constructor(message: string, mend: string) {
    super(message);
    this.mend = mend;
  }
}

export function untried(release: KubeObject, error: NotModelled): Outcome {
  const mend = error instanceof CannotTry ? error.mend : 'leave the release out with --selector, or accept the doubt';
  return { release, status: 'untried', message: errorLine(error), mend };
}

export function errorLine({ message }: Error): string {
  return message.replace(/\s+/g, ' ').trim();
}
