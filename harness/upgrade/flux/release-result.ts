import type { Release } from '../../../fakes/helm/engine/release.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';

/** What became of one HelmRelease. */
export interface ReleaseResult {
  release: KubeObject;
  status:
    | 'installed'
    | 'upgraded'
    | 'unchanged'
    /** Flux leaves it alone. */
    | 'suspended'
    /** Its chart is not among those given, it is not selected, or it is in another cluster. */
    | 'unrehearsed'
    /** Its chart does not render, or its values cannot be read. */
    | 'unrendered'
    /** The server refuses it, or it waits for a release that never becomes ready. */
    | 'failed'
    /** The real cluster may do something else with it. */
    | 'inconclusive';
  /** Why, for the last four. */
  message?: string;
  /** The deployed revision before and after. */
  previous?: Pick<Release, 'manifest' | 'hooks'>;
  current?: Pick<Release, 'manifest' | 'hooks'>;
  /** It was rendered from the stand-ins of a snapshot's Secrets. */
  hasStandIns?: boolean;
}

export function hasFailed({ status }: Pick<ReleaseResult, 'status'>): boolean {
  return status === 'unrendered' || status === 'failed';
}
