import type { Backend } from '../../attempt/backend.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import type { Progress } from '../../system/progress.ts';
import type { Chain } from './chain.ts';
import type { RenderPlan } from './render/plan.ts';
import type { Gate } from './verdict.ts';

/** What is rehearsed, alike on every cluster. */
export interface RehearsalPlan {
  /** The numbered migrations, or one command in their place. */
  chain: Chain | { command: string[] };
  complete?: boolean;
  /** As `configmap/NAMESPACE/NAME`. */
  stamp?: string;
  attention?: string;
  warningPattern?: string;
  from?: number;
  to?: number;
  retries: number;
  runner?: string;
  spec: Omit<AttemptSpec, 'script'>;
  gates: Gate[];
  render?: RenderPlan;
  bisect: boolean;
  showSecrets: boolean;
  /** The folder for cases that reproduce an abort. */
  out: string;
  backend: Backend;
  jobs: number;
  progress: Progress;
}
