import type { Backend } from '../../attempt/backend.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import type { Surroundings } from '../../case/surroundings.ts';
import type { Progress } from '../../system/progress.ts';
import type { FleetPlan } from '../../upgrade/plan.ts';
import type { Chain } from './input/chain.ts';
import type { ReleaseFilter } from './input/chart-flags.ts';

/** What is rehearsed, alike on every cluster. */
export interface RehearsalPlan extends Pick<
  Surroundings,
  'controllers' | 'helmVersion' | 'accept' | 'acceptLoss' | 'charts' | 'fleet'
> {
  /** The numbered migrations, or one command in their place. An upgrade of charts alone has an empty chain. */
  chain: Chain | { command: string[] };
  complete?: boolean;
  kubernetesVersion?: string;
  /** As `configmap/NAMESPACE/NAME`. */
  stamp?: string;
  attention?: string;
  warningPattern?: string;
  from?: number;
  to?: number;
  retries: number;
  runner?: string;
  spec: Omit<AttemptSpec, 'script'>;
  /** The types of notice that fail it. */
  gates: string[];
  upgrade?: FleetPlan;
  filters: ReleaseFilter[];
  bisect: boolean;
  showSecrets: boolean;
  /** The folder for cases that reproduce findings. */
  out: string;
  backend: Backend;
  jobs: number;
  progress: Progress;
}
