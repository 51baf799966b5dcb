import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { Trial } from '../../../attempt/trial.ts';
import { INCONCLUSIVE, NOTE, type Setting } from '../../../checks/check.ts';
import { findingOf } from '../../../checks/findings.ts';
import { Timeline } from '../../../timeline/timeline.ts';
import { isEmptyChain, startOf } from '../input/chain.ts';
import type { RehearsalPlan } from '../plan.ts';
import { migrate, type Migrated } from './migrate.ts';
import { untriedMigrations, unusedAttention } from './untried.ts';

/** Where a chain starts and ends on a cluster. `given` is the user's state with the stamp at that start. */
export function rangeOf(objects: KubeObject[], plan: RehearsalPlan) {
  const { stamp, chain } = plan;
  const isChain = !('command' in chain) && !isEmptyChain(chain);
  const { from, seed: given } = startOf(objects, isChain || plan.from !== undefined ? stamp : undefined, plan.from);
  return { isChain, from, to: isChain ? (plan.to ?? chain.end) : from + Number('command' in chain), given };
}

/** Runs the migrations, and says what the user may believe was tried but was not. */
export async function runChain(
  trial: Trial,
  { isChain, from, to }: ReturnType<typeof rangeOf>,
  plan: RehearsalPlan,
  setting: Setting,
): Promise<Migrated> {
  const { stamp, chain, runner, upgrade } = plan;
  plan.progress.grow(Math.max(to - from, 0));
  if (setting.stamp) setting.knownTypes.wrote({ type: 'configmaps', ...setting.stamp });
  const migrated = await migrate(trial, from, to, plan, setting);
  const { reached, attempts, reports, findings } = migrated;

  const { notes = [], groups = [] } = trial.cluster.controllers ?? {};
  const said = [
    ...notes,
    !groups.includes('deletion') &&
      'without `deletion` among the controllers, nothing shows what a deletion takes with it',
    isChain && stamp === undefined && 'with no --stamp, nothing checks that each migration stamps',
  ];
  for (const message of said) if (message) findings.push(findingOf(NOTE, { message, objects: [] }));
  if (isChain && 'folder' in chain) findings.push(...untriedMigrations(chain, from, plan));
  if (reached <= from) return migrated;

  const { before, after } = new Timeline(attempts);
  findings.push(...unusedAttention(before, after, plan));
  if (('command' in chain || runner !== undefined) && !upgrade && reports.every(({ calls }) => calls === 0)) {
    const message = 'it made no call of kubectl or helm, so nothing was rehearsed';
    findings.push(
      findingOf(INCONCLUSIVE, { message, mend: 'check what it needs, and give that with --env', objects: [] }),
    );
  }
  return migrated;
}
